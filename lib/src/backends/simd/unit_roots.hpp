#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <numbers>

namespace phasor::simd {

/// exp(-2πik/n) at compile time. Multiples of a quarter turn are exact.
constexpr std::complex<double> constant_root(std::size_t k, std::size_t n) {
  const std::size_t quarters = (4 * (k % n) + n / 2) / n;
  const long double rest = static_cast<long double>(4 * (k % n)) - static_cast<long double>(quarters * n);
  const long double angle = std::numbers::pi_v<long double> / 2 * rest / static_cast<long double>(n);
  // Taylor's series by Horner's rule. The angle is within π/4.
  constexpr int highest_power = 20;
  long double cosine = 1;
  long double sinc = 1;
  for (int power = highest_power; power > 0; power -= 2) {
    cosine = 1 - cosine * angle * angle / (power * (power - 1));
    sinc = 1 - sinc * angle * angle / (power * (power + 1));
  }
  std::complex<double> root(static_cast<double>(cosine), static_cast<double>(-sinc * angle));
  for (std::size_t i = 0; i < quarters; ++i) root = {root.imag(), -root.real()};
  return root;
}

/// All the n roots.
template <std::size_t n>
inline constexpr auto constant_roots = [] {
  std::array<std::complex<double>, n> roots;
  for (std::size_t k = 0; k < n; ++k) roots[k] = constant_root(k, n);
  return roots;
}();

}  // namespace phasor::simd
