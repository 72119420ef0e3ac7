// One short real line, folded into a column for each lane. Compiled once for each instruction set.
#if defined(PHASOR_FOLDED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_FOLDED_INL
#undef PHASOR_FOLDED_INL
#else
#define PHASOR_FOLDED_INL
#endif

#include <cstring>

#include "backends/simd/slices-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

/// The first pass of the columns. It reads the samples, or the columns' bins.
template <std::size_t radix, bool inverse>
struct FirstFoldedPass {
  template <class T>
  HWY_NOINLINE HWY_FLATTEN static void run(const LanePlan<T>& plan, const T* in, Lookahead* next, T* work) {
    const std::size_t n = plan.length;
    const std::size_t count = n / radix;
    const std::uint32_t* places = plan.places.data();
    const std::complex<T>* factors = plan.split_factors.data();
    const auto leg = static_cast<std::ptrdiff_t>(count * element<T>);
    for (std::size_t j = 0; j < count; ++j) {
      next->step<run_bytes<T>>();
      const Legs<const T, radix> legs(in + j * element<T>, leg);
      const T* mirror = in + (n - j) * element<T>;
      T* place = work + places[j] * element<T>;
      butterfly<T, radix>(
          [&](std::size_t q) HWY_ATTR {
            return inverse ? split_bin(load(mirror - q * leg), load(legs[q]), factors[j + q * count])
                           : load_unaligned(legs[q]);
          },
          [&](std::size_t k, const Lanes<T>& z) HWY_ATTR { store(z, place + k * element<T>); });
    }
  }
};
template <std::size_t radix>
using FirstPassFromSamples = FirstFoldedPass<radix, false>;
template <std::size_t radix>
using FirstPassFromBins = FirstFoldedPass<radix, true>;

template <std::size_t radix>
using LastPassIntoSamples = LastPassInto<radix, false>;

/// What the last bin of each column adds to the real and imaginary parts of the middle bins of all the runs.
template <class T, bool transposed>
alignas(cpu::cache_line_bytes) inline constexpr auto middle_roots = [] {
  constexpr std::size_t lanes = lanes_of<T>;
  std::array<std::array<T, lanes>, lanes> table{};
  for (std::size_t column = 0; column < lanes; ++column) {
    for (std::size_t part = 0; part < lanes; ++part) {
      const std::complex<double> root = constant_root(column * (part | 1), 2 * lanes);
      (transposed ? table[part][column] : table[column][part]) =
          static_cast<T>(part % 2 == 0 ? root.real() : root.imag());
    }
  }
  return table;
}();

/// The columns' last bins are real, and would need a group of their own. A matrix product costs less.
template <class T>
HWY_INLINE void write_middle_bins(const Lanes<T>& first, std::size_t n, T* bins) {
  HWY_ALIGN T values[lanes_of<T>];
  hn::Store(first.re - first.im, tag<T>, values);
  Lanes<T> sums;
  HWY_UNROLL(8)
  for (std::size_t column = 0; column < lanes_of<T>; column += 2) {
    const auto roots = [&](std::size_t i)
                           HWY_ATTR { return hn::Load(tag<T>, middle_roots<T, false>[i].data()); };
    sums = {hn::MulAdd(every(values[column]), roots(column), sums.re),
            hn::MulAdd(every(values[column + 1]), roots(column + 1), sums.im)};
  }
  hn::Store(sums.re + sums.im, tag<T>, values);
  HWY_UNROLL(8)
  for (std::size_t part = 0; part < lanes_of<T>; part += 2)
    std::memcpy(bins + 2 * n * (part + 1), values + part, 2 * sizeof(T));
}

/// The reverse. Even columns take the sum of a bin and the conjugate of its mirror, and odd ones the
/// difference.
template <class T>
HWY_INLINE VectorOf<T> read_middle_bins(const T* bins, std::size_t n, T scale) {
  constexpr std::size_t lanes = lanes_of<T>;
  // Two lanes have one bin, which is its own mirror.
  const auto factor = every(lanes == 2 ? scale : 2 * scale);
  Lanes<T> sums;
  HWY_UNROLL(4)
  for (std::size_t part = 0; 2 * part < lanes; part += 2) {
    const T* own = bins + 2 * n * (part + 1);
    const T* mirror = bins + 2 * n * (lanes - part - 1);
    const auto roots = [&](std::size_t i)
                           HWY_ATTR { return hn::Load(tag<T>, middle_roots<T, true>[i].data()); };
    const auto value = [&](T number) HWY_ATTR { return rounded_product(every(number), factor); };
    const auto real = hn::MulAdd(value(mirror[0]), conjugating(tag<T>), value(own[0]));
    const auto imaginary = hn::NegMulAdd(value(mirror[1]), conjugating(tag<T>), value(own[1]));
    sums = {hn::MulAdd(real, roots(part), sums.re), hn::MulAdd(imaginary, roots(part + 1), sums.im)};
  }
  return sums.re + sums.im;
}

/// The split step, the twiddle factors, the transposition and a butterfly across the columns, all in
/// registers.
template <class T>
HWY_NOINLINE HWY_FLATTEN void columns_into_bins(const Folding<T>& folding, T* work, Lookahead* next,
                                                T* bins) {
  constexpr std::size_t lanes = lanes_of<T>;
  constexpr std::size_t group = lanes / 2;
  const std::size_t n = folding.column.length;
  const T* twiddles = folding.twiddles.data();
  const std::complex<T>* factors = folding.column.split_factors.data();
  store(load(work), work + n * element<T>);
  write_middle_bins(load(work), n, bins);
  for (std::size_t done = 0; done < n; done += group) {
    const std::size_t top = HWY_MIN(done, n - group);
    next->step<run_bytes<T>>();
    const T* own = opaque(work + top * element<T>);
    const T* mirror = opaque(work + (n - top) * element<T>);
    const T* twiddle = opaque(twiddles + top * element<T>);
    const std::complex<T>* factor = opaque(factors + top);
    VectorOf<T> columns[lanes];
    square_from_lanes<T>(
        [&](std::size_t i) HWY_ATTR {
          const std::size_t at = i * element<T>;
          return rotated(split_bin(load(own + at), load(mirror - at), factor[i]), load(twiddle + at));
        },
        [&](std::size_t lane, VectorOf<T> numbers) HWY_ATTR { columns[lane] = numbers; });
    VectorOf<T> sums[lanes];
    interleaved_butterfly<lanes>(
        tag<T>, [&](std::size_t lane) HWY_ATTR { return columns[lane]; }, sums);
    const Legs<T, group> rising(bins + 2 * top, 4 * n);
    const Legs<T, group> falling(bins + 2 * (2 * n + 1 - group - top), 4 * n);
    HWY_UNROLL(8)
    for (std::size_t run = 0; run < group; ++run) {
      hn::StoreU(sums[run], tag<T>, rising[run]);
      hn::StoreU(conjugated(tag<T>, reversed_numbers(tag<T>, sums[lanes - 1 - run])), tag<T>, falling[run]);
    }
  }
}

/// The reverse, but for the split step. Scaling comes first, so that large bins do not overflow.
template <class T>
HWY_NOINLINE HWY_FLATTEN void bins_into_columns(const Folding<T>& folding, const T* bins, std::size_t nyquist,
                                                T scale, Lookahead* next, T* work) {
  constexpr auto d = tag<T>;
  constexpr std::size_t lanes = lanes_of<T>;
  constexpr std::size_t group = lanes / 2;
  const std::size_t n = folding.column.length;
  const T* twiddles = folding.twiddles.data();
  store({read_middle_bins(bins, n, scale), hn::Zero(d)}, work + n * element<T>);
  for (std::size_t done = 0; done < n; done += group) {
    const std::size_t top = HWY_MIN(done, n - group);
    next->step<run_bytes<T>>();
    const Legs<const T, group> rising(bins + 2 * top, 4 * n);
    const Legs<const T, group> falling(bins + 2 * (2 * n + 1 - group - top), 4 * n);
    auto lowest = hn::LoadU(d, rising[0]);
    VectorOf<T> highest;
    // The first and the last bin are real, and the last may be packed beside the first.
    if (top == 0) {
      lowest = with_first(d, lowest, real_first(d, bins[0]));
      highest = mirrored_numbers(d, hn::LoadU(d, falling[group - 1] - 2), real_first(d, bins[nyquist]));
    } else {
      highest = reversed_numbers(d, hn::LoadU(d, falling[group - 1]));
    }
    VectorOf<T> sums[lanes];
    interleaved_butterfly<lanes>(
        d,
        [&](std::size_t i) HWY_ATTR {
          if (i == 0 || i > group)
            return rounded_product(i == 0 ? lowest : hn::LoadU(d, rising[lanes - i]), every(scale));
          return rounded_product(i == group ? highest : reversed_numbers(d, hn::LoadU(d, falling[i - 1])),
                                 conjugating(d) * every(scale));
        },
        sums);
    T* own = opaque(work + top * element<T>);
    const T* twiddle = opaque(twiddles + top * element<T>);
    square_into_lanes<T>([&](std::size_t lane) HWY_ATTR { return sums[lane]; },
                         [&](std::size_t i, const Lanes<T>& z) HWY_ATTR {
                           const std::size_t at = i * element<T>;
                           store(rotated_back(z, load(twiddle + at)), own + at);
                         });
  }
}

template <class T>
void forward_folded(const Folding<T>& folding, const T* samples, T* bins, const cpu::NextRows<T>& next_rows,
                    T* work) {
  Lookahead next = lookahead_for(next_rows);
  const LanePlan<T>& plan = folding.column;
  with_radix_of<FirstPassFromSamples>(CommonRadices(), plan.passes.front().radix, plan, samples, &next, work);
  transform(plan, work, &next, 1);
  columns_into_bins(folding, work, &next, bins);
}

template <class T>
void inverse_folded(const Folding<T>& folding, const T* bins, std::size_t nyquist, T scale, T* samples,
                    const cpu::NextRows<T>& next_rows, T* work) {
  Lookahead next = lookahead_for(next_rows);
  const LanePlan<T>& plan = folding.column;
  T* column_bins = work + plan.length * element<T>;
  bins_into_columns(folding, bins, nyquist, 2 * scale, &next, column_bins);
  with_radix_of<FirstPassFromBins>(CommonRadices(), plan.passes.front().radix, plan, column_bins, &next,
                                   work);
  transform(plan, work, &next, 1, 1);
  with_radix_of<LastPassIntoSamples>(CommonRadices(), plan.passes.back().radix, plan.passes.back(), work,
                                     &next, samples);
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
