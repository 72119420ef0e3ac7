// The smallest transforms. Compiled once for each instruction set.
#if defined(PHASOR_BUTTERFLIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_BUTTERFLIES_INL
#undef PHASOR_BUTTERFLIES_INL
#else
#define PHASOR_BUTTERFLIES_INL
#endif

#include <numbers>

#include "backends/simd/lanes-inl.hpp"
#include "backends/simd/unit_roots.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

template <class T>
HWY_INLINE void butterfly4(Lanes<T>& a, Lanes<T>& b, Lanes<T>& c, Lanes<T>& d) {
  const Lanes<T> even_sum = add(a, c);
  const Lanes<T> even_difference = sub(a, c);
  const Lanes<T> odd_sum = add(b, d);
  const Lanes<T> odd_difference = sub(b, d);
  a = add(even_sum, odd_sum);
  b = sub_i(even_difference, odd_difference);
  c = sub(even_sum, odd_sum);
  d = add_i(even_difference, odd_difference);
}

template <class T, class In, class Out>
HWY_INLINE void butterfly8(const In& in, const Out& out) {
  constexpr double root_half = std::numbers::sqrt2 / 2;
  Lanes<T> odd[4] = {in(1), in(3), in(5), in(7)};
  butterfly4(odd[0], odd[1], odd[2], odd[3]);
  odd[1] = sub_i(odd[1], odd[1]);
  odd[3] = add_i(odd[3], odd[3]);
  Lanes<T> even[4] = {in(0), in(2), in(4), in(6)};
  butterfly4(even[0], even[1], even[2], even[3]);
  out(0, add(even[0], odd[0]));
  out(4, sub(even[0], odd[0]));
  out(1, add_scaled(even[1], root_half, odd[1]));
  out(5, sub_scaled(even[1], root_half, odd[1]));
  out(2, sub_i(even[2], odd[2]));
  out(6, add_i(even[2], odd[2]));
  out(3, sub_scaled(even[3], root_half, odd[3]));
  out(7, add_scaled(even[3], root_half, odd[3]));
}

/// The numbers whose products with 1, 2, 3 and so on leave 1 when divided by a prime.
template <std::size_t prime>
inline constexpr auto inverses = [] {
  std::array<std::size_t, prime> table{};
  for (std::size_t k = 1; k < prime; ++k) {
    while (k * table[k] % prime != 1) ++table[k];
  }
  return table;
}();

/// For an odd prime. Legs q and radix - q share their cosine, and their sine but for its sign. The sines are
/// divided by the largest, which then joins the last sums at no cost.
template <class T, std::size_t radix, class In, class Out>
HWY_INLINE void odd_butterfly(const In& in, const Out& out) {
  constexpr std::size_t half = radix / 2;
  constexpr std::size_t steepest = (radix + 2) / 4;
  const Lanes<T> first = in(0);
  Lanes<T> total = first;
  Lanes<T> sums[half];
  Lanes<T> differences[half];
  HWY_UNROLL(6)
  for (std::size_t q = 0; q < half; ++q) {
    const Lanes<T> a = in(q + 1);
    const Lanes<T> b = in(radix - 1 - q);
    sums[q] = add(a, b);
    differences[q] = sub(a, b);
    total = add(total, sums[q]);
  }
  out(0, total);
  HWY_UNROLL(6)
  for (std::size_t k = 1; k <= half; ++k) {
    Lanes<T> cosines = first;
    Lanes<T> sines;
    // Each root of the first half meets one pair of legs. Using no others saves registers.
    HWY_UNROLL(6)
    for (std::size_t i = 0; i < half; ++i) {
      const std::size_t power = 1 + (steepest - 1 + i) % half;
      const std::size_t leg = power * inverses<radix>[k] % radix;
      const std::size_t q = (leg <= half ? leg : radix - leg) - 1;
      const std::size_t first_leg = steepest * inverses<radix>[k] % radix;
      const double sine = constant_roots<radix>[power].imag() / constant_roots<radix>[steepest].imag();
      cosines = add_scaled(cosines, constant_roots<radix>[power].real(), sums[q]);
      sines = i == 0                                 ? differences[q]
              : (leg <= half) == (first_leg <= half) ? add_scaled(sines, sine, differences[q])
                                                     : sub_scaled(sines, sine, differences[q]);
    }
    const auto by = every(static_cast<T>(constant_roots<radix>[steepest].imag()));
    const bool is_mirrored = steepest * inverses<radix>[k] % radix > half;
    out(is_mirrored ? radix - k : k,
        Lanes<T>{hn::NegMulAdd(by, sines.im, cosines.re), hn::MulAdd(by, sines.re, cosines.im)});
    out(is_mirrored ? k : radix - k,
        Lanes<T>{hn::MulAdd(by, sines.im, cosines.re), hn::NegMulAdd(by, sines.re, cosines.im)});
  }
}

/// Twice an odd radix needs no twiddle factors, since the two share no divisor (Good and Thomas).
template <class T, std::size_t odd, class In, class Out>
HWY_INLINE void doubled_butterfly(const In& in, const Out& out) {
  Lanes<T> sums[odd];
  Lanes<T> differences[odd];
  HWY_UNROLL(5)
  for (std::size_t q = 0; q < odd; ++q) {
    const Lanes<T> a = in(2 * q);
    const Lanes<T> b = in((2 * q + odd) % (2 * odd));
    sums[q] = add(a, b);
    differences[q] = sub(a, b);
  }
  odd_butterfly<T, odd>([&](std::size_t q) HWY_ATTR { return sums[q]; },
                        [&](std::size_t k, const Lanes<T>& z) HWY_ATTR { out(k % 2 == 0 ? k : k + odd, z); });
  odd_butterfly<T, odd>([&](std::size_t q) HWY_ATTR { return differences[q]; },
                        [&](std::size_t k, const Lanes<T>& z) HWY_ATTR { out(k % 2 == 1 ? k : k + odd, z); });
}

/// One small transform: reads its legs through in(q), and all of them before it writes any through out(k, z).
template <class T, std::size_t radix, class In, class Out>
HWY_INLINE void butterfly(const In& in, const Out& out) {
  if constexpr (radix == 1) {
    out(0, in(0));
  } else if constexpr (radix == 2) {
    const Lanes<T> a = in(0);
    const Lanes<T> b = in(1);
    out(0, add(a, b));
    out(1, sub(a, b));
  } else if constexpr (radix == 4) {
    Lanes<T> z[4] = {in(0), in(1), in(2), in(3)};
    butterfly4(z[0], z[1], z[2], z[3]);
    HWY_UNROLL(4)
    for (std::size_t k = 0; k < 4; ++k) out(k, z[k]);
  } else if constexpr (radix == 8) {
    butterfly8<T>(in, out);
  } else if constexpr (radix % 2 == 0) {
    doubled_butterfly<T, radix / 2>(in, out);
  } else {
    odd_butterfly<T, radix>(in, out);
  }
}

/// The split step of a real transform, for one bin: a + t of cpu::RealSplit, where `factor` is (u - 1) / 2.
template <class T>
HWY_INLINE Lanes<T> split_bin(const Lanes<T>& a, const Lanes<T>& b, const std::complex<T>& factor) {
  const Lanes<T> difference{a.re - b.re, a.im + b.im};
  const auto cosine = every(factor.real());
  const auto sine = every(factor.imag());
  return {hn::NegMulAdd(difference.im, sine, hn::MulAdd(difference.re, cosine, a.re)),
          hn::MulAdd(difference.re, sine, hn::MulAdd(difference.im, cosine, a.im))};
}

/// Calls Kernel<radix>::run(arguments...), where `radix` is one of `radices`.
template <template <std::size_t> class Kernel, std::size_t... radices, class... Arguments>
HWY_INLINE void with_radix_of(std::index_sequence<radices...>, std::size_t radix,
                              const Arguments&... arguments) {
  static_cast<void>(((radix == radices && (Kernel<radices>::run(arguments...), true)) || ...));
}

template <template <std::size_t> class Kernel, class... Arguments>
HWY_INLINE void with_radix(std::size_t radix, const Arguments&... arguments) {
  with_radix_of<Kernel>(UnrolledRadices(), radix, arguments...);
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
