#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <complex>
#include <numbers>
#include <optional>
#include <random>

#include "phasor/array.hpp"
#include "phasor/error.hpp"

namespace phasor::testing {

inline constexpr double tau = 2 * std::numbers::pi;
using Wide = std::complex<double>;

inline Array<float> noise(const Shape& shape, unsigned seed, float scale = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal(0, scale);
  Array<float> values(shape);
  for (float& value : values) value = normal(random);
  return values;
}

template <class T>
Array<T> array_of(const Shape& shape, std::initializer_list<T> values) {
  Array<T> array(shape);
  std::copy(values.begin(), values.end(), array.begin());
  return array;
}

inline std::vector<double> numbers(const ArrayView& view) {
  const Array<double> values(view);
  return {values.begin(), values.end()};
}

/// The L2 norm of the difference over that of `want`; infinite if the sizes differ.
inline double relative_error(const ArrayView& got, const ArrayView& want) {
  if (got.size() != want.size()) return HUGE_VAL;
  const Array<Wide> a(got);
  const Array<Wide> b(want);
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    error += std::norm(a[i] - b[i]);
    size += std::norm(b[i]);
  }
  return error == 0 ? 0 : std::sqrt(error / size);
}

template <class Work>
std::optional<ErrorKind> failure_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.kind();
  }
  return std::nullopt;
}

}  // namespace phasor::testing
