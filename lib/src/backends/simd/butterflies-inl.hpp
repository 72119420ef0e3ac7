// The smallest transforms. Compiled once for each instruction set.
#if defined(PHASOR_BUTTERFLIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_BUTTERFLIES_INL
#undef PHASOR_BUTTERFLIES_INL
#else
#define PHASOR_BUTTERFLIES_INL
#endif

#include <numbers>

#include "backends/simd/lanes-inl.hpp"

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

/// cos and sin of 2πk/radix, from k = 1 to half the radix.
template <std::size_t radix>
inline constexpr double odd_roots[radix / 2][2] = {};
template <>
inline constexpr double odd_roots<3>[1][2] = {{-0.5, 0.86602540378443864676}};
template <>
inline constexpr double odd_roots<5>[2][2] = {{0.30901699437494742410, 0.95105651629515357212},
                                              {-0.80901699437494742410, 0.58778525229247312917}};
template <>
inline constexpr double odd_roots<7>[3][2] = {{0.62348980185873353053, 0.78183148246802980871},
                                              {-0.22252093395631440429, 0.97492791218182360702},
                                              {-0.90096886790241912624, 0.43388373911755812048}};

/// Legs q and radix - q share their cosine, and their sine but for its sign.
template <class T, std::size_t radix, class In, class Out>
HWY_INLINE void odd_butterfly(const In& in, const Out& out) {
  constexpr std::size_t half = radix / 2;
  const Lanes<T> first = in(0);
  Lanes<T> total = first;
  Lanes<T> sums[half];
  Lanes<T> differences[half];
  HWY_UNROLL(3)
  for (std::size_t q = 0; q < half; ++q) {
    const Lanes<T> a = in(q + 1);
    const Lanes<T> b = in(radix - 1 - q);
    sums[q] = add(a, b);
    differences[q] = sub(a, b);
    total = add(total, sums[q]);
  }
  out(0, total);
  HWY_UNROLL(3)
  for (std::size_t k = 1; k <= half; ++k) {
    Lanes<T> cosines = add_scaled(first, odd_roots<radix>[k - 1][0], sums[0]);
    Lanes<T> sines = scaled(differences[0], every(static_cast<T>(odd_roots<radix>[k - 1][1])));
    HWY_UNROLL(2)
    for (std::size_t q = 1; q < half; ++q) {
      const std::size_t turn = (q + 1) * k % radix;
      const double* root = odd_roots<radix>[(turn <= half ? turn : radix - turn) - 1];
      cosines = add_scaled(cosines, root[0], sums[q]);
      sines = add_scaled(sines, turn <= half ? root[1] : -root[1], differences[q]);
    }
    out(k, sub_i(cosines, sines));
    out(radix - k, add_i(cosines, sines));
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

/// Calls Kernel<radix>::run(arguments...).
template <template <std::size_t> class Kernel, class... Arguments>
HWY_INLINE void with_radix(std::size_t radix, const Arguments&... arguments) {
  switch (radix) {
    case 1:
      return Kernel<1>::run(arguments...);
    case 2:
      return Kernel<2>::run(arguments...);
    case 3:
      return Kernel<3>::run(arguments...);
    case 4:
      return Kernel<4>::run(arguments...);
    case 5:
      return Kernel<5>::run(arguments...);
    case 6:
      return Kernel<6>::run(arguments...);
    case 7:
      return Kernel<7>::run(arguments...);
    case 10:
      return Kernel<10>::run(arguments...);
    default:
      return Kernel<8>::run(arguments...);
  }
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
