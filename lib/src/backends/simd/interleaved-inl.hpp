// Vectors of interleaved complex numbers, of any width. Compiled once for each instruction set.
#if defined(PHASOR_INTERLEAVED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_INTERLEAVED_INL
#undef PHASOR_INTERLEAVED_INL
#else
#define PHASOR_INTERLEAVED_INL
#endif

#include <hwy/highway.h>

#include "backends/simd/unit_roots.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The complex numbers in a vector.
template <class D>
inline constexpr std::size_t numbers_in = hn::MaxLanes(D()) / 2;

/// A product with this scales each number's conjugate.
template <class D>
HWY_INLINE hn::Vec<D> conjugating(D d, double factor = 1) {
  using T = hn::TFromD<D>;
  // GCC makes a constant of this, but would compute hn::OddEven again at every use.
  alignas(sizeof(hn::Vec<D>)) T values[2 * numbers_in<D>];
  HWY_UNROLL(16)
  for (std::size_t i = 0; i < 2 * numbers_in<D>; ++i)
    values[i] = static_cast<T>(i % 2 == 0 ? factor : -factor);
  return hn::Load(d, values);
}

/// The product with factors, or with their conjugates. `cosines` holds each real part twice, and `sines` each
/// imaginary part, negated and as it is.
template <bool inverse = false, class D>
HWY_INLINE hn::Vec<D> product(D d, hn::Vec<D> numbers, hn::Vec<D> cosines, hn::Vec<D> sines) {
  const hn::Vec<D> swapped = hn::Reverse2(d, numbers);
  return inverse ? hn::NegMulAdd(swapped, sines, numbers * cosines)
                 : hn::MulAdd(swapped, sines, numbers * cosines);
}

template <class D>
HWY_INLINE hn::Vec<D> reversed_numbers(D d, hn::Vec<D> numbers) {
  if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
    constexpr hn::Repartition<double, D> pairs;
    return hn::BitCast(d, hn::Reverse(pairs, hn::BitCast(pairs, numbers)));
  } else {
    return hn::ReverseBlocks(d, numbers);
  }
}

/// Adding 0 keeps a zero positive. It also keeps the compiler from fusing the product with a later sum, which
/// would round only one of two terms that should cancel.
template <class V>
HWY_INLINE V rounded_product(V values, V factors) {
  return hn::MulAdd(values, factors, hn::Zero(hn::DFromV<V>()));
}

template <class D>
HWY_INLINE hn::Vec<D> conjugated(D d, hn::Vec<D> numbers) {
  return rounded_product(numbers, conjugating(d));
}

/// A real number, and then zeros.
template <class D>
HWY_INLINE hn::Vec<D> real_first(D d, hn::TFromD<D> value) {
  return hn::IfThenElseZero(hn::FirstN(d, 1), hn::Set(d, value));
}

/// `numbers`, but with the first number of `first`.
template <class D>
HWY_INLINE hn::Vec<D> with_first(D d, hn::Vec<D> numbers, hn::Vec<D> first) {
  if constexpr (numbers_in<D> == 2) {
    return hn::ConcatUpperLower(d, numbers, first);
  } else {
    return hn::IfThenElse(hn::FirstN(d, 2), first, numbers);
  }
}

template <class D>
inline constexpr auto mirror_order = [] {
  constexpr std::size_t width = numbers_in<D>;
  std::array<hwy::MakeSigned<hn::TFromD<D>>, 2 * width> indices{};
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = (width - i / 2) % width * 2 + i % 2;
  return indices;
}();

/// The first number of `next`, and then those of `numbers` from the last down to the second.
template <class D>
HWY_INLINE hn::Vec<D> mirrored_numbers(D d, hn::Vec<D> numbers, hn::Vec<D> next) {
  if constexpr (numbers_in < D >> 2)
    numbers = hn::TableLookupLanes(numbers, hn::SetTableIndices(d, mirror_order<D>.data()));
  return with_first(d, numbers, next);
}

/// Transposes the square matrix of 128-bit blocks that as many vectors hold.
template <class D>
HWY_INLINE void transpose_across_blocks([[maybe_unused]] D d, [[maybe_unused]] hn::Vec<D>* v) {
  constexpr std::size_t blocks = sizeof(hn::Vec<D>) / 16;
  if constexpr (blocks > 1) {
    HWY_UNROLL(2)
    for (std::size_t i = 0; i < blocks; i += 2) {
      const hn::Vec<D> low = hn::ConcatLowerLower(d, v[i + 1], v[i]);
      v[i + 1] = hn::ConcatUpperUpper(d, v[i + 1], v[i]);
      v[i] = low;
    }
  }
#if HWY_TARGET == HWY_AVX3
  if constexpr (blocks == 4) {
    // Highway has no name for the even and the odd blocks of two vectors.
    const auto pair = [&](std::size_t i, auto choice) HWY_ATTR {
      constexpr hn::Repartition<float, D> floats;
      const auto raw = [&](std::size_t at) HWY_ATTR { return hn::BitCast(floats, v[at]).raw; };
      return hn::BitCast(d, hn::Vec512<float>{_mm512_shuffle_f32x4(raw(i), raw(i + 2), choice.value)});
    };
    constexpr std::integral_constant<int, 0x88> even;
    constexpr std::integral_constant<int, 0xDD> odd;
    const hn::Vec<D> rows[4] = {pair(0, even), pair(0, odd), pair(1, even), pair(1, odd)};
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < 4; ++i) v[i] = rows[i];
  }
#endif
}

/// Transposes the square matrix of numbers that as many vectors hold.
template <class D>
HWY_INLINE void transpose_numbers(D d, hn::Vec<D>* v) {
  if constexpr (std::is_same_v<hn::TFromD<D>, double>) {
    transpose_across_blocks(d, v);
  } else {
    constexpr hn::Repartition<double, D> pairs;
    constexpr std::size_t blocks = numbers_in<D> / 2;
    hn::Vec<D> even[blocks];
    hn::Vec<D> odd[blocks];
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < blocks; ++i) {
      const auto a = hn::BitCast(pairs, v[2 * i]);
      const auto b = hn::BitCast(pairs, v[2 * i + 1]);
      even[i] = hn::BitCast(d, hn::InterleaveLower(pairs, a, b));
      odd[i] = hn::BitCast(d, hn::InterleaveUpper(pairs, a, b));
    }
    transpose_across_blocks(d, even);
    transpose_across_blocks(d, odd);
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < blocks; ++i) {
      v[2 * i] = even[i];
      v[2 * i + 1] = odd[i];
    }
  }
}

/// A transform across `n` vectors, a power of two. They take half as many registers as with split parts. They
/// are in(first), in(first + step) and so on.
template <std::size_t n, std::size_t first = 0, std::size_t step = 1, class D, class In>
HWY_INLINE void interleaved_butterfly(D d, const In& in, hn::Vec<D>* out) {
  if constexpr (n == 1) {
    out[0] = in(first);
  } else {
    interleaved_butterfly<n / 2, first, 2 * step>(d, in, out);
    interleaved_butterfly<n / 2, first + step, 2 * step>(d, in, out + n / 2);
    HWY_UNROLL(16)
    for (std::size_t k = 0; k < n / 2; ++k) {
      const hn::Vec<D> a = out[k];
      hn::Vec<D> b = out[k + n / 2];
      if (k == 0) {
        out[0] = a + b;
        out[n / 2] = a - b;
        continue;
      }
      hn::Vec<D> factor = conjugating(d);
      if (4 * k == n) {
        b = hn::Reverse2(d, b);
      } else {
        // The root is cos (1 - i tan), whose cosine then joins the sum and the difference.
        const std::complex<double> root = constant_roots<n>[k];
        b = hn::MulAdd(hn::Reverse2(d, b), conjugating(d, -root.imag() / root.real()), b);
        factor = hn::Set(d, static_cast<hn::TFromD<D>>(root.real()));
      }
      out[k] = hn::MulAdd(b, factor, a);
      out[k + n / 2] = hn::NegMulAdd(b, factor, a);
    }
  }
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
