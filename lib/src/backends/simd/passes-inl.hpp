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

/// A pass over `count` elements. Transposed, it twiddles the legs after the butterfly instead of before, and
/// the passes in reverse order then take input in order to output in places: decimation in frequency.
template <std::size_t radix, bool transposed>
struct PassInPlace {
  template <class T>
  HWY_NOINLINE HWY_FLATTEN static void run(const Pass<T>& pass, T* data, std::size_t count, Lookahead* next) {
    const std::size_t leg = pass.span * element<T>;
    const std::complex<T>* const first_twiddles = pass.twiddles.data();
    if (!transposed && pass.span == 1) {
      for (T* at = data; radix > 1 && at < data + count * element<T>; at += radix * element<T>) {
        next->step<run_bytes<T>>();
        butterfly<T, radix>([&](std::size_t q) HWY_ATTR { return load(at + q * element<T>); },
                            [&](std::size_t k, const Lanes<T>& z)
                                HWY_ATTR { store(z, at + k * element<T>); });
      }
    } else if constexpr (radix > 1) {
      for (T* block = data; block < data + count * element<T>; block += radix * leg) {
        const std::complex<T>* twiddles = first_twiddles;
        for (T* at = block; at < block + leg; at += element<T>, twiddles += radix - 1) {
          next->step<run_bytes<T>>();
          const Legs<T, radix> legs(at, leg);
          const auto twiddled = [&](std::size_t q, const Lanes<T>& z)
                                    HWY_ATTR { return q == 0 ? z : rotated(z, twiddles[q - 1]); };
          butterfly<T, radix>(
              [&](std::size_t q) HWY_ATTR { return transposed ? load(legs[q]) : twiddled(q, load(legs[q])); },
              [&](std::size_t k, const Lanes<T>& z)
                  HWY_ATTR { store(transposed ? twiddled(k, z) : z, legs[k]); });
        }
      }
    }
  }
};
template <std::size_t radix>
using PassInTime = PassInPlace<radix, false>;
template <std::size_t radix>
using PassInFrequency = PassInPlace<radix, true>;

/// As odd_butterfly, for any prime up to largest_prime_radix. Outputs k and radix - k are made for a few k at
/// once, so that each leg is loaded once for several products.
template <class T>
HWY_INLINE void prime_butterfly(const Pass<T>& pass, const std::complex<T>* twiddles, T* at) {
  const std::size_t radix = pass.radix;
  const std::size_t half = radix / 2;
  const std::size_t leg = pass.span * element<T>;
  HWY_ALIGN T pairs[largest_prime_radix / 2][2][element<T>];
  const Lanes<T> first = load(at);
  for (std::size_t q = 1; q <= half; ++q) {
    const Lanes<T> a = rotated(load(at + q * leg), twiddles[q - 1]);
    const Lanes<T> b = rotated(load(at + (radix - q) * leg), twiddles[radix - q - 1]);
    store(add(a, b), pairs[q - 1][0]);
    store(sub(a, b), pairs[q - 1][1]);
  }
  const std::complex<T>* roots = pass.prime_roots.data();
  for (std::size_t k = 0; k <= half; k += prime_outputs_at_once) {
    Lanes<T> cosines[prime_outputs_at_once];
    Lanes<T> sines[prime_outputs_at_once];
    for (std::size_t q = 0; q < half; ++q, roots += prime_outputs_at_once) {
      HWY_UNROLL(3)
      for (std::size_t i = 0; i < prime_outputs_at_once; ++i)
        cosines[i] = add_scaled(cosines[i], roots[i].real(), load(pairs[q][0]));
      HWY_UNROLL(3)
      for (std::size_t i = 0; i < prime_outputs_at_once; ++i)
        sines[i] = add_scaled(sines[i], roots[i].imag(), load(pairs[q][1]));
    }
    HWY_UNROLL(3)
    for (std::size_t i = 0; i < prime_outputs_at_once; ++i) {
      if (k + i > half) continue;
      const Lanes<T> even = add(cosines[i], first);
      store(add_i(even, sines[i]), at + (k + i) * leg);
      if (k + i > 0) store(sub_i(even, sines[i]), at + (radix - k - i) * leg);
    }
  }
}

template <class T>
HWY_NOINLINE HWY_FLATTEN void prime_pass(const Pass<T>& pass, T* data, std::size_t count) {
  for (T* block = data; block < data + count * element<T>; block += pass.radix * pass.span * element<T>) {
    for (std::size_t position = 0; position < pass.span; ++position) {
      prime_butterfly(pass, &pass.twiddles[position * (pass.radix - 1)], block + position * element<T>);
    }
  }
}

template <class T>
HWY_INLINE void run_pass(const Pass<T>& pass, T* data, std::size_t count, Lookahead* next) {
  pass.prime_roots.empty() ? with_radix<PassInTime>(pass.radix, pass, data, count, next)
                           : prime_pass(pass, data, count);
}

/// Runs the passes from `first` up to `end` over `count` elements. It finishes each block that fits the cache
/// before the next.
template <class T>
void run_passes(const Pass<T>* first, const Pass<T>* end, T* data, std::size_t count, Lookahead* next) {
  if (count <= cached_elements<T> || end - first <= 1) {
    for (const Pass<T>* pass = first; pass < end; ++pass) run_pass(*pass, data, count, next);
    return;
  }
  const Pass<T>& last = end[-1];
  for (T* block = data; block < data + count * element<T>; block += last.span * last.radix * element<T>) {
    for (std::size_t q = 0; q < last.radix; ++q)
      run_passes(first, end - 1, block + q * last.span * element<T>, last.span, next);
    run_pass(last, block, last.span * last.radix, next);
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

/// Transforms a block, multiplies it by a spectrum that is in places, and transforms it again.
template <class T>
void convolve(const Pass<T>* first, const Pass<T>* last, const std::complex<T>* spectrum, T* data,
              Lookahead* next) {
  const std::size_t count = last->span * last->radix;
  if (count > cached_elements<T>) {
    with_radix_of<PassInFrequency>(CommonRadices(), last->radix, *last, data, count, next);
    for (std::size_t at = 0; at < count; at += last->span)
      convolve(first, last - 1, spectrum + at, data + at * element<T>, next);
    return run_pass(*last, data, count, next);
  }
  for (const Pass<T>* pass = last; pass > first; --pass)
    with_radix_of<PassInFrequency>(CommonRadices(), pass->radix, *pass, data, count, next);
  with_radix_of<Product>(CommonRadices(), first->radix, spectrum, data, count);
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

/// Transforms a work buffer that was filled by plan.places, but for so many passes at the start and the end.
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
