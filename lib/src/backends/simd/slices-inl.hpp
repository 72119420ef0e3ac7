// One short line, with a slice of it in each lane. Compiled once for each instruction set.
#if defined(PHASOR_SLICES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_SLICES_INL
#undef PHASOR_SLICES_INL
#else
#define PHASOR_SLICES_INL
#endif

#include "backends/simd/passes-inl.hpp"
#include "backends/simd/shuffles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

/// A butterfly across the slices, the transposition and the twiddle factors, all in registers. An inverse
/// transform is a forward one with the slices, and then the elements, in reverse.
template <bool inverse, bool factored, class T>
HWY_NOINLINE HWY_FLATTEN void slices_into_lanes(const Slicing<T>& slicing, const T* line, T scale,
                                                Lookahead* next, T* work) {
  constexpr std::size_t lanes = lanes_of<T>;
  const std::size_t length = slicing.slice.length;
  const std::uint32_t* places = slicing.places[inverse].data();
  const T* twiddles = slicing.twiddles.data();
  const T* group_twiddle = slicing.group_twiddles.data();
  for (std::size_t done = 0; done < length; done += lanes / 2) {
    const std::size_t left = HWY_MIN(done, length - lanes / 2);
    next->step<run_bytes<T>>();
    const Legs<const T, lanes> slices(line + 2 * left, 2 * length);
    VectorOf<T> sums[lanes];
    interleaved_butterfly<lanes>(
        tag<T>,
        [&](std::size_t slice) HWY_ATTR {
          const auto numbers = hn::LoadU(tag<T>, slices[inverse ? -slice % lanes : slice]);
          return inverse ? numbers * every(scale) : numbers;
        },
        sums);
    if constexpr (lanes == 16) next->step<run_bytes<T>>();
    const Lanes<T> common = factored ? load(group_twiddle) : Lanes<T>();
    const T* own = twiddles + (factored ? 0 : left * element<T>);
    square_into_lanes<T>([&](std::size_t lane) HWY_ATTR { return sums[number_in_lane<T>(lane, lanes)]; },
                         [&](std::size_t j, const Lanes<T>& z) HWY_ATTR {
                           Lanes<T> twiddle = load(own + j * element<T>);
                           if constexpr (factored) twiddle = j == 0 ? common : rotated(twiddle, common);
                           store(inverse ? rotated_back(z, twiddle) : rotated(z, twiddle),
                                 work + places[left + j] * element<T>);
                         });
    if constexpr (factored) group_twiddle += element<T>;
  }
}

/// The last pass, which writes a line of interleaved numbers, or else of elements as they are.
template <std::size_t radix, bool interleaves>
struct LastPassInto {
  template <class T>
  HWY_NOINLINE HWY_FLATTEN static void run(const Pass<T>& pass, const T* work, Lookahead* next, T* line) {
    const std::size_t leg = pass.span * element<T>;
    const std::complex<T>* twiddles = pass.twiddles.data();
    for (std::size_t at = 0; at < leg; at += element<T>, twiddles += radix - 1) {
      next->step<run_bytes<T>>();
      const Legs<const T, radix> in(work + at, leg);
      const Legs<T, radix> out(line + at, leg);
      butterfly<T, radix>(
          [&](std::size_t q)
              HWY_ATTR { return q == 0 ? load(in[0]) : rotated(load(in[q]), twiddles[q - 1]); },
          [&](std::size_t k, const Lanes<T>& z)
              HWY_ATTR { interleaves ? store_interleaved(z, out[k]) : store_unaligned(z, out[k]); });
    }
  }
};
template <std::size_t radix>
using LastPassIntoLine = LastPassInto<radix, true>;

template <class T>
void sliced_line(const Slicing<T>& slicing, const T* in, T* out, bool inverse, T scale,
                 const cpu::NextRows<T>& next_rows, T* work) {
  Lookahead next = lookahead_for(next_rows);
  const LanePlan<T>& plan = slicing.slice;
  // Working in the output leaves more of the cache to the caller.
  if (out != in && next_rows.size == 0 && reinterpret_cast<std::uintptr_t>(out) % sizeof(VectorOf<T>) == 0)
    work = out;
  if (slicing.group_twiddles.size() > 0) {
    (inverse ? slices_into_lanes<true, true, T> : slices_into_lanes<false, true, T>)(slicing, in, scale,
                                                                                     &next, work);
  } else {
    (inverse ? slices_into_lanes<true, false, T> : slices_into_lanes<false, false, T>)(slicing, in, scale,
                                                                                       &next, work);
  }
  // After a single pass, the last one would only copy.
  const std::size_t left = plan.passes.back().radix == 1 && plan.passes.size() == 2 ? 2 : 1;
  transform(plan, work, &next, 0, left);
  const Pass<T>& last = plan.passes[plan.passes.size() - left];
  with_radix<LastPassIntoLine>(last.radix, last, work, &next, out);
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
