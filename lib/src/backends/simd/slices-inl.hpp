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

/// cos(πk/8).
inline constexpr double sixteenth_cosines[] = {1, 0.92387953251128675613, 0.70710678118654752440,
                                               0.38268343236508977173, 0};

/// Transforms `n` vectors of interleaved numbers, up to 16, which then take half as many registers as Lanes
/// would. They are in(first), in(first + step) and so on.
template <class T, std::size_t n, std::size_t first = 0, std::size_t step = 1, class In>
HWY_INLINE void interleaved_butterfly(const In& in, VectorOf<T>* out) {
  if constexpr (n == 1) {
    out[0] = in(first);
  } else {
    interleaved_butterfly<T, n / 2, first, 2 * step>(in, out);
    interleaved_butterfly<T, n / 2, first + step, 2 * step>(in, out + n / 2);
    const auto signed_pair = [](double value) HWY_ATTR {
      return hn::OddEven(every(static_cast<T>(-value)), every(static_cast<T>(value)));
    };
    HWY_UNROLL(8)
    for (std::size_t k = 0; k < n / 2; ++k) {
      const VectorOf<T> a = out[k];
      VectorOf<T> b = out[k + n / 2];
      if (k == 0) {
        out[0] = a + b;
        out[n / 2] = a - b;
        continue;
      }
      // The root is cos (1 - i tan), whose cosine then joins the sum and the difference.
      const std::size_t turn = k * 16 / n;
      VectorOf<T> factor = signed_pair(1);
      if (turn == 4) {
        b = hn::Reverse2(tag<T>, b);
      } else {
        const double cosine = turn < 4 ? sixteenth_cosines[turn] : -sixteenth_cosines[8 - turn];
        const double sine = sixteenth_cosines[turn < 4 ? 4 - turn : turn - 4];
        b = hn::MulAdd(hn::Reverse2(tag<T>, b), signed_pair(sine / cosine), b);
        factor = every(static_cast<T>(cosine));
      }
      out[k] = hn::MulAdd(b, factor, a);
      out[k + n / 2] = hn::NegMulAdd(b, factor, a);
    }
  }
}

/// A butterfly across the slices, the transposition and the twiddle factors, all in registers. An inverse
/// transform is a forward one with the slices, and then the elements, in reverse.
template <bool inverse, class T>
HWY_NOINLINE HWY_FLATTEN void slices_into_lanes(const Slicing<T>& slicing, const T* line, T scale,
                                                Lookahead* next, T* work) {
  constexpr std::size_t lanes = lanes_of<T>;
  const std::size_t length = slicing.slice.length;
  const std::uint32_t* slots = slicing.slots[inverse].data();
  const T* turns = slicing.turns.data();
  Lookahead ahead = *next;
  for (std::size_t done = 0; done < length; done += lanes / 2) {
    const std::size_t left = HWY_MIN(done, length - lanes / 2);
    ahead.step<run_bytes<T>>();
    VectorOf<T> sums[lanes];
    interleaved_butterfly<T, lanes>(
        [&](std::size_t slice) HWY_ATTR {
          const auto numbers =
              hn::LoadU(tag<T>, line + 2 * ((inverse ? -slice % lanes : slice) * length + left));
          return inverse ? numbers * every(scale) : numbers;
        },
        sums);
    if constexpr (lanes == 16) ahead.step<run_bytes<T>>();
    square_into_lanes<T>([&](std::size_t lane) HWY_ATTR { return sums[number_in_lane<T>(lane, lanes)]; },
                         [&](std::size_t j, const Lanes<T>& z) HWY_ATTR {
                           const Lanes<T> turn = load(turns + (left + j) * element<T>);
                           store(inverse ? rotated_back(z, turn) : rotated(z, turn),
                                 work + slots[left + j] * element<T>);
                         });
  }
  *next = ahead;
}

/// The last pass, which writes the line.
template <std::size_t radix>
struct MergeIntoLine {
  template <class T>
  HWY_NOINLINE HWY_FLATTEN static void run(const Pass<T>& pass, const T* work, Lookahead ahead, T* line) {
    const std::size_t leg = pass.span * element<T>;
    const std::complex<T>* twiddles = pass.twiddles.data();
    const auto in = [&](std::size_t q) HWY_ATTR { return load(work + q * leg); };
    const auto out = [&](std::size_t k, const Lanes<T>& z) HWY_ATTR { store_interleaved(z, line + k * leg); };
    butterfly<T, radix>(in, out);
    for (const T* last = work + leg - element<T>; work < last; twiddles += radix - 1) {
      work += element<T>;
      line += element<T>;
      ahead.step<run_bytes<T>>();
      butterfly<T, radix>(
          [&](std::size_t q) HWY_ATTR { return q == 0 ? in(0) : rotated(in(q), twiddles[q - 1]); }, out);
    }
  }
};

template <class T>
void sliced_line(const Slicing<T>& slicing, const T* in, T* out, bool inverse, T scale,
                 const cpu::NextRows<T>& next_rows, T* work) {
  Lookahead next = lookahead_for(next_rows);
  const LanePlan<T>& plan = slicing.slice;
  (inverse ? slices_into_lanes<true, T> : slices_into_lanes<false, T>)(slicing, in, scale, &next, work);
  // A last pass of radix 1 would only copy.
  const std::size_t left = plan.passes.back().radix > 1 ? 1 : 2;
  transform(plan, work, &next, 0, left);
  const Pass<T>& last = plan.passes[plan.passes.size() - left];
  with_radix<MergeIntoLine>(last.radix, last, work, next, out);
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
