// One line, with lanes along its length. Compiled once for each instruction set.
#if defined(PHASOR_LINE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_LINE_INL
#undef PHASOR_LINE_INL
#else
#define PHASOR_LINE_INL
#endif

#include "backends/simd/columns-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

/// Multiplies a vector of finished columns by its twiddle factors, and writes each column as a row.
template <bool inverse, bool factored, class T>
HWY_NOINLINE HWY_FLATTEN void twiddle_into_rows(const FourStep<T>& plan, const T* work, std::size_t vector,
                                                T scale, T* rows, std::size_t stride, bool prefetches) {
  constexpr std::size_t lanes = lanes_of<T>;
  const std::size_t height = plan.down.length;
  const T* lane_twiddles = plan.lane_twiddles.row(factored ? 0 : vector * height);
  const std::complex<T>* vector_twiddles = factored ? plan.vector_twiddles.row(vector) : nullptr;
  // Two cache lines ahead, and at the end of these rows the start of the next ones.
  constexpr std::size_t ahead = 2 * cpu::cache_line_bytes / sizeof(std::complex<T>);
  const auto wrapped = static_cast<std::ptrdiff_t>((lanes * stride + 2 * ahead - 2 * height) * sizeof(T));
  for (std::size_t done = 0; done < height; done += lanes / 2) {
    const std::size_t top = HWY_MIN(done, height - lanes / 2);
    const Legs<T, lanes> legs(rows + 2 * top, stride);
    if (factored && prefetches)
      legs.template prefetch_after<Cache::first, 1>(top + ahead < height ? ahead * sizeof(std::complex<T>)
                                                                         : wrapped);
    square_from_lanes<T>(
        [&](std::size_t i) HWY_ATTR {
          const std::size_t k = top + i;
          Lanes<T> twiddle = load(lane_twiddles + k * element<T>);
          if constexpr (factored) twiddle = rotated(twiddle, vector_twiddles[k]);
          const Lanes<T> z = load(work + k * element<T>);
          return inverse ? rotated_back(scaled(z, every(scale)), twiddle) : rotated(z, twiddle);
        },
        [&](std::size_t lane, VectorOf<T> values)
            HWY_ATTR { hn::StoreU(values, tag<T>, legs[number_in_lane<T>(lane, lanes)]); });
  }
}

template <class T>
void columns_into_rows(const FourStep<T>& plan, const cpu::Columns<T>& columns, std::size_t left,
                       bool inverse, T scale, T* work) {
  const LanePlan<T>& down = plan.down;
  const Buffers<T> buffers(down, columns.count, work);
  const Matrix<const T> from(columns.from, columns.from_stride, columns.count);
  const bool prefetches = need_prefetching<T>(down.length, columns.from_stride);
  with_radix<FirstPass>(down.passes.front().radix, down, from, inverse, buffers, prefetches);
  const auto into_rows =
      plan.vector_twiddles.size() > 0
          ? (inverse ? twiddle_into_rows<true, true, T> : twiddle_into_rows<false, true, T>)
          : (inverse ? twiddle_into_rows<true, false, T> : twiddle_into_rows<false, false, T>);
  for (std::size_t vector = 0; vector < buffers.count; ++vector) {
    T* rows = columns.to + from.start_of(vector) / 2 * columns.to_stride;
    Lookahead none;
    if (down.passes[1].radix > 1) transform(down, buffers[vector], &none, 1);
    into_rows(plan, buffers[vector], left / lanes_of<T> + vector, scale, rows, columns.to_stride, prefetches);
  }
}

/// Takes the values of k from job.first + i on, in whole vectors and then in ever narrower ones.
template <bool inverse, bool has_block_root, class D, class T>
HWY_INLINE void split_vectors(D d, const cpu::RealSplit<T>& job, std::size_t i) {
  constexpr std::size_t numbers = numbers_in<D>;
  const auto load_numbers = [&](const std::complex<T>* at) HWY_ATTR { return hn::LoadU(d, cpu::parts(at)); };
  const auto scale = hn::Set(d, job.scale);
  const auto root_sines = conjugating(d) * hn::Set(d, -job.block_root.imag());
  for (; i + numbers <= job.count; i += numbers) {
    const std::size_t k = job.first + i;
    const std::size_t mirror = job.n - k - (numbers - 1);
    constexpr std::ptrdiff_t ahead = 4 * cpu::cache_line_bytes;
    prefetch<Cache::first>(job.in + k, ahead);
    prefetch<Cache::first>(job.in + mirror, -ahead);
    const auto low = load_numbers(job.in + k);
    const auto high = reversed_numbers(d, load_numbers(job.in + mirror));
    const auto a = inverse ? high * scale : low;
    const auto b = inverse ? low * scale : high;
    const auto difference = hn::NegMulAdd(b, conjugating(d), a);
    auto term = product(d, difference, load_numbers(job.cosines + i), load_numbers(job.sines + i));
    if constexpr (has_block_root) {
      const auto half = hn::Set(d, T{0.5});
      term = product(d, hn::MulAdd(difference, half, term), hn::Set(d, job.block_root.real()), root_sines);
      term = hn::NegMulAdd(difference, half, term);
    }
    hn::StoreU(a + term, d, cpu::parts(job.out + k));
    hn::StoreU(reversed_numbers(d, hn::NegMulAdd(term, conjugating(d), b)), d, cpu::parts(job.out + mirror));
  }
  if constexpr (sizeof(hn::Vec<D>) > 16) {
    if (i < job.count) split_vectors<inverse, has_block_root>(hn::Half<D>(), job, i);
  } else if (i < job.count) {
    cpu::real_split(job.from(i));
  }
}

/// The same for a whole line of an even number of vectors. A bin's mirror is one place off the vectors'
/// bounds, which shuffles make up for at less cost than unaligned loads and stores.
template <bool inverse, class T>
HWY_INLINE void split_whole_line(const cpu::RealSplit<T>& job) {
  constexpr auto d = tag<T>;
  constexpr std::size_t numbers = lanes_of<T> / 2;
  const auto load_numbers = [&](const std::complex<T>* at) HWY_ATTR { return hn::LoadU(d, cpu::parts(at)); };
  const auto input = [&](std::size_t k) HWY_ATTR {
    return inverse ? load_numbers(job.in + k) * every(job.scale) : load_numbers(job.in + k);
  };
  auto above = hn::Zero(d);
  auto unstored = hn::Zero(d);
  for (std::size_t k = 0; 2 * k < job.n; k += numbers) {
    const auto top = input(job.n - k - numbers);
    const auto low = input(k);
    const auto high = mirrored_numbers(d, top, above);
    const auto a = inverse ? high : low;
    const auto b = inverse ? low : high;
    const auto term = product(d, hn::NegMulAdd(b, conjugating(d), a), load_numbers(job.cosines - 1 + k),
                              load_numbers(job.sines - 1 + k));
    const auto mirrors = hn::NegMulAdd(term, conjugating(d), b);
    hn::StoreU(a + term, d, cpu::parts(job.out + k));
    if (k > 0) hn::StoreU(mirrored_numbers(d, unstored, mirrors), d, cpu::parts(job.out + job.n - k));
    above = top;
    unstored = mirrors;
  }
  hn::StoreU(mirrored_numbers(d, unstored, conjugated(d, above)), d, cpu::parts(job.out + job.n / 2));
}

template <class T>
HWY_FLATTEN void real_split(const cpu::RealSplit<T>& given) {
  const cpu::RealSplit<T> job = given;  // a copy that stores cannot alias
  if (2 * job.count == job.n && job.n % lanes_of<T> == 0) {
    job.inverse ? split_whole_line<true>(job) : split_whole_line<false>(job);
  } else if (job.first == 1) {
    job.inverse ? split_vectors<true, false>(tag<T>, job, 0) : split_vectors<false, false>(tag<T>, job, 0);
  } else {
    job.inverse ? split_vectors<true, true>(tag<T>, job, 0) : split_vectors<false, true>(tag<T>, job, 0);
  }
}

template <class T>
void multiply(const std::complex<T>* a, const std::complex<T>* b, std::size_t count, std::complex<T>* out) {
  const auto numbers = [](const std::complex<T>* at) HWY_ATTR { return load_interleaved(cpu::parts(at)); };
  std::size_t i = 0;
  for (; i + lanes_of<T> <= count; i += lanes_of<T>)
    store_interleaved(rotated(numbers(a + i), numbers(b + i)), cpu::parts(out + i));
  cpu::multiply(a + i, b + i, count - i, out + i);
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
