// Short rows, one in each lane. Compiled once for each instruction set.
#if defined(PHASOR_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_ROWS_INL
#undef PHASOR_ROWS_INL
#else
#define PHASOR_ROWS_INL
#endif

#include "backends/simd/passes-inl.hpp"
#include "backends/simd/shuffles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

template <class T>
HWY_NOINLINE void transform_rows(const LanePlan<T>& plan, const cpu::RowGroup<T>& rows, T* work) {
  Lookahead next = lookahead_for(rows.next);
  transform(plan, work, &next);
}

/// Value `offset` of every row.
template <class T>
HWY_INLINE VectorOf<T> value_of_rows(const T* const* rows, std::size_t offset) {
  HWY_ALIGN T values[lanes_of<T>];
  for (std::size_t lane = 0; lane < lanes_of<T>; ++lane) values[lane] = rows[lane][offset];
  return hn::Load(tag<T>, values);
}

template <class T>
HWY_FLATTEN void complex_rows(const LanePlan<T>& plan, const cpu::RowGroup<T>& rows, bool inverse, T scale,
                              T* work) {
  const std::size_t n = plan.length;
  const std::uint32_t* places = plan.places.data();
  read_rows(rows.in.data(), 0, 2 * n, [=](std::size_t j, const Lanes<T>& z) HWY_ATTR {
    store(scaled(z, every(scale)), work + places[inverse && j > 0 ? n - j : j] * element<T>);
  });
  transform_rows(plan, rows, work);
  write_rows(rows.out.data(), 2 * n, [=](std::size_t k) HWY_ATTR { return load(work + k * element<T>); });
}

template <class T>
HWY_FLATTEN void forward_even_rows(const LanePlan<T>& plan, const cpu::RowGroup<T>& rows, T* work) {
  const std::size_t n = plan.length;
  const std::uint32_t* places = plan.places.data();
  const std::complex<T>* factors = plan.split_factors.data();
  read_rows(rows.in.data(), 0, 2 * n,
            [=](std::size_t j, const Lanes<T>& z) HWY_ATTR { store(z, work + places[j] * element<T>); });
  transform_rows(plan, rows, work);
  write_rows(rows.out.data(), 2 * n, [=](std::size_t k) HWY_ATTR {
    const Lanes<T> z = load(work + k * element<T>);
    return k == 0 ? Lanes<T>{z.re + z.im, z.re - z.im}
                  : split_bin(z, load(work + (n - k) * element<T>), factors[k]);
  });
}

template <class T>
HWY_FLATTEN void inverse_even_rows(const LanePlan<T>& plan, const cpu::RowGroup<T>& rows,
                                   cpu::BinLayout layout, T scale, T* work) {
  const std::size_t n = plan.length;
  const std::uint32_t* places = plan.places.data();
  const std::complex<T>* factors = plan.split_factors.data();
  const auto last = value_of_rows(rows.in.data(), layout.nyquist) * every(scale);
  // A bin of the first half waits in its slot until its mirror comes.
  read_rows(rows.in.data(), 0, 2 * n, [=](std::size_t k, const Lanes<T>& bin) HWY_ATTR {
    if (k == 0)
      return store({hn::MulAdd(bin.re, every(scale), last), hn::MulSub(bin.re, every(scale), last)}, work);
    const Lanes<T> z = scaled(bin, every(2 * scale));
    T* own = work + places[k] * element<T>;
    if (2 * k < n) return store(z, own);
    T* mirror = work + places[n - k] * element<T>;
    const Lanes<T> waiting = 2 * k == n ? z : load(mirror);
    store(split_bin(z, waiting, factors[n - k]), mirror);
    store(split_bin(waiting, z, factors[k]), own);
  });
  transform_rows(plan, rows, work);
  write_rows(rows.out.data(), 2 * n, [=](std::size_t j) HWY_ATTR { return load(work + j * element<T>); });
}

/// A lane's first row is its real part and its second row the imaginary part; symmetry separates their bins.
template <class T>
HWY_FLATTEN void forward_odd_rows(const LanePlan<T>& plan, const cpu::RowGroup<T>& rows, T* work) {
  constexpr std::size_t lanes = lanes_of<T>;
  const std::size_t n = plan.length;
  const std::uint32_t* places = plan.places.data();
  for (std::size_t j = 0; rows.count <= lanes && j < n; ++j) store(Lanes<T>(), work + j * element<T>);
  for (std::size_t part = 0; part < rows.count; part += lanes) {
    read_rows(rows.in.data() + part, 0, n, [=](std::size_t j, const Lanes<T>& samples) HWY_ATTR {
      hn::Store(samples.re, tag<T>, work + places[2 * j] * element<T> + part);
      if (2 * j + 1 < n) hn::Store(samples.im, tag<T>, work + places[2 * j + 1] * element<T> + part);
    });
  }
  transform_rows(plan, rows, work);
  for (std::size_t part = 0; part < rows.count; part += lanes) {
    write_rows(rows.out.data() + part, n + 1, [=](std::size_t k) HWY_ATTR {
      const Lanes<T> z = scaled(load(work + k * element<T>), every(T{0.5}));
      const Lanes<T> mirror = k == 0 ? z : scaled(load(work + (n - k) * element<T>), every(T{0.5}));
      if (k == 0) return Lanes<T>{part == 0 ? z.re + z.re : z.im + z.im, every(T{0})};
      return part == 0 ? Lanes<T>{z.re + mirror.re, z.im - mirror.im}
                       : Lanes<T>{z.im + mirror.im, mirror.re - z.re};
    });
  }
}

template <class T>
HWY_FLATTEN void inverse_odd_rows(const LanePlan<T>& plan, const cpu::RowGroup<T>& rows,
                                  cpu::BinLayout layout, T scale, T* work) {
  constexpr std::size_t lanes = lanes_of<T>;
  const std::size_t n = plan.length;
  const std::uint32_t* places = plan.places.data();
  store(Lanes<T>(), work);
  for (std::size_t part = 0; part < rows.count; part += lanes) {
    hn::Store(value_of_rows(rows.in.data() + part, 0) * every(scale), tag<T>, work + part);
    read_rows(rows.in.data() + part, layout.bin_one, n - 1, [=](std::size_t j, const Lanes<T>& bin) HWY_ATTR {
      const Lanes<T> z = scaled(bin, every(scale));
      T* low = work + places[j + 1] * element<T>;
      T* high = work + places[n - j - 1] * element<T>;
      store(part == 0 ? conjugate(z) : add_i(load(low), conjugate(z)), low);
      store(part == 0 ? z : add_i(load(high), z), high);
    });
  }
  transform_rows(plan, rows, work);
  for (std::size_t part = 0; part < rows.count; part += lanes) {
    const auto sample = [=](std::size_t j) HWY_ATTR {
      return hn::Load(tag<T>, work + HWY_MIN(j, n - 1) * element<T> + part);
    };
    write_rows(rows.out.data() + part, n, [=](std::size_t j) HWY_ATTR {
      return Lanes<T>{sample(2 * j), sample(2 * j + 1)};
    });
  }
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
