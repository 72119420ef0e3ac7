// Passes within a work buffer. Compiled once for each instruction set.
#if defined(PHASOR_PASSES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_PASSES_INL
#undef PHASOR_PASSES_INL
#else
#define PHASOR_PASSES_INL
#endif

#include "backends/simd/butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

/// Half of the smallest first-level cache in use, in elements.
template <class T>
inline constexpr std::size_t cached_elements = (16 << 10) / (element<T> * sizeof(T));

/// There are about half as many butterflies as elements, so each asks for two.
template <class T>
inline constexpr std::size_t run_bytes = 2 * element<T> * sizeof(T);

template <class T>
HWY_INLINE Lookahead lookahead_for(const cpu::NextRows<T>& rows) {
  return {reinterpret_cast<const char*>(rows.in), reinterpret_cast<const char*>(rows.out), run_bytes<T>,
          rows.size * sizeof(T) / run_bytes<T>};
}

/// A pass over `count` elements. Transposed, it turns the legs after the butterfly instead of before, and
/// the passes in reverse order then take input in order to output in slots: decimation in frequency.
template <std::size_t radix, bool transposed>
struct PassInPlace {
  template <class T>
  HWY_NOINLINE HWY_FLATTEN static void run(const Pass<T>& pass, T* data, std::size_t count, Lookahead* next) {
    if constexpr (radix > 1) {
      Lookahead ahead = *next;
      const std::size_t leg = pass.span * element<T>;
      const std::complex<T>* const first_twiddles = pass.twiddles.data();
      for (T* block = data; block < data + count * element<T>; block += radix * leg) {
        T* at = block;
        const std::complex<T>* twiddles = first_twiddles;
        const auto in = [&](std::size_t q) HWY_ATTR { return load(at + q * leg); };
        const auto out = [&](std::size_t k, const Lanes<T>& z) HWY_ATTR { store(z, at + k * leg); };
        const auto turned = [&](std::size_t q, const Lanes<T>& z)
                                HWY_ATTR { return q == 0 ? z : rotated(z, twiddles[q - 1]); };
        ahead.step<run_bytes<T>>();
        butterfly<T, radix>(in, out);
        for (at += element<T>; at < block + leg; at += element<T>, twiddles += radix - 1) {
          ahead.step<run_bytes<T>>();
          if constexpr (transposed) {
            butterfly<T, radix>(in, [&](std::size_t k, const Lanes<T>& z) HWY_ATTR { out(k, turned(k, z)); });
          } else {
            butterfly<T, radix>([&](std::size_t q) HWY_ATTR { return turned(q, in(q)); }, out);
          }
        }
      }
      *next = ahead;
    }
  }
};
template <std::size_t radix>
using Merge = PassInPlace<radix, false>;
template <std::size_t radix>
using Split = PassInPlace<radix, true>;

/// Runs the passes from `first` up to `end` over `count` elements. It finishes each block that fits the cache
/// before the next.
template <class T>
void run_passes(const Pass<T>* first, const Pass<T>* end, T* data, std::size_t count, Lookahead* next) {
  if (count <= cached_elements<T> || end - first <= 1) {
    for (const Pass<T>* pass = first; pass < end; ++pass)
      with_radix<Merge>(pass->radix, *pass, data, count, next);
    return;
  }
  const Pass<T>& last = end[-1];
  for (T* block = data; block < data + count * element<T>; block += last.span * last.radix * element<T>) {
    for (std::size_t q = 0; q < last.radix; ++q)
      run_passes(first, end - 1, block + q * last.span * element<T>, last.span, next);
    with_radix<Merge>(last.radix, last, block, last.span * last.radix, next);
  }
}

/// The last pass of one transform, a product, and the first pass of the next, which all take the same legs.
template <std::size_t radix>
struct Product {
  template <class T>
  HWY_NOINLINE HWY_FLATTEN static void run(const std::complex<T>* spectrum, T* data, std::size_t count) {
    for (T* at = data; at < data + count * element<T>; at += radix * element<T>, spectrum += radix) {
      Lanes<T> products[radix];
      butterfly<T, radix>([&](std::size_t q) HWY_ATTR { return load(at + q * element<T>); },
                          [&](std::size_t k, const Lanes<T>& z)
                              HWY_ATTR { products[k] = rotated(z, spectrum[k]); });
      butterfly<T, radix>([&](std::size_t q) HWY_ATTR { return products[q]; },
                          [&](std::size_t k, const Lanes<T>& z) HWY_ATTR { store(z, at + k * element<T>); });
    }
  }
};

/// Transforms a block, multiplies it by a spectrum that is in slots, and transforms it again.
template <class T>
void convolve(const Pass<T>* first, const Pass<T>* last, const std::complex<T>* spectrum, T* data,
              Lookahead* next) {
  const std::size_t count = last->span * last->radix;
  if (count > cached_elements<T>) {
    with_radix<Split>(last->radix, *last, data, count, next);
    for (std::size_t at = 0; at < count; at += last->span)
      convolve(first, last - 1, spectrum + at, data + at * element<T>, next);
    return with_radix<Merge>(last->radix, *last, data, count, next);
  }
  for (const Pass<T>* pass = last; pass > first; --pass)
    with_radix<Split>(pass->radix, *pass, data, count, next);
  with_radix<Product>(first->radix, spectrum, data, count);
  run_passes(first + 1, last + 1, data, count, next);
}

/// Bluestein's algorithm; see bluestein_length.
template <class T>
HWY_NOINLINE void transform_by_chirp(const LanePlan<T>& plan, T* work, Lookahead* next) {
  const std::size_t n = plan.length;
  const std::size_t length = plan.padded->length;
  const std::complex<T>* chirp = plan.chirp.data();
  for (std::size_t j = 1; j < n; ++j)
    store(rotated(load(work + j * element<T>), chirp[j]), work + j * element<T>);
  for (std::size_t j = n; j < length; ++j) store(Lanes<T>(), work + j * element<T>);
  convolve(&plan.padded->passes.front(), &plan.padded->passes.back(), plan.chirp_spectrum.data(), work, next);
  // A second forward transform, in place of the inverse, has left the convolution reversed.
  for (std::size_t k = 1; k < n; ++k)
    store(rotated(load(work + (length - k) * element<T>), chirp[k]), work + k * element<T>);
}

/// Transforms a work buffer that was filled by plan.slots, but for so many passes at the start and the end.
template <class T>
HWY_INLINE void transform(const LanePlan<T>& plan, T* work, Lookahead* next, std::size_t done = 0,
                          std::size_t left = 0) {
  if (plan.padded) return transform_by_chirp(plan, work, next);
  const Pass<T>* passes = plan.passes.data();
  if (done + left < plan.passes.size())
    run_passes(passes + done, passes + plan.passes.size() - left, work, plan.length, next);
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
