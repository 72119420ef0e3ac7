#include "phasor/compare.hpp"

#include <array>
#include <cmath>

#include "core/visit.hpp"
#include "phasor/error.hpp"

namespace phasor {
namespace {

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

template <class T>
auto distance(T a, T b, double period) {
  using Real = decltype(std::abs(a));
  if (a == b) return Real{0};  // equal infinities have no difference to take
  if constexpr (!is_complex_type<T>) {
    if (period > 0) return std::abs(std::remainder(a - b, static_cast<Real>(period)));
  }
  return std::abs(a - b);
}

template <class T>
Comparison compare_as(const ArrayView& a, const ArrayView& b, const CompareOptions& options) {
  Comparison result;
  long double error = 0;
  long double reference = 0;
  std::array<T, 512> from_a{};
  std::array<T, 512> from_b{};
  const std::size_t size = a.size();
  for (std::size_t start = 0; start < size; start += from_a.size()) {
    const std::size_t count = std::min(from_a.size(), size - start);
    a.read(start, count, from_a.data());
    b.read(start, count, from_b.data());
    for (std::size_t i = 0; i < count; ++i) {
      const auto apart =
          static_cast<double>(distance<T>(from_a[i] * options.scale, from_b[i], options.period));
      const auto expected = static_cast<double>(std::abs(from_b[i]));
      error += static_cast<long double>(apart) * apart;
      if (std::isfinite(expected)) reference += static_cast<long double>(expected) * expected;
      if (apart > result.max_abs || std::isnan(apart)) result.max_abs = apart;
      if (apart == 0 || (std::isfinite(apart) && apart <= options.atol + options.rtol * expected)) continue;
      if (result.mismatches++ == 0) result.first_mismatch = start + i;
    }
  }
  if (error != 0) {
    result.rms = static_cast<double>(std::sqrt(error / static_cast<long double>(size)));
    result.relative_l2 = static_cast<double>(std::sqrt(error / reference));
  }
  return result;
}

}  // namespace

Comparison compare(const ArrayView& a, const ArrayView& b, const CompareOptions& options) {
  if (squeezed(a.shape) != squeezed(b.shape)) {
    throw Error(ErrorKind::input, codes::shapes_differ,
                "the shapes differ, " + format_shape(a.shape) + " against " + format_shape(b.shape));
  }
  if (is_complex(a.type) || is_complex(b.type)) {
    if (options.period > 0)
      throw Error(ErrorKind::input, codes::complex_angles, "complex numbers are not angles");
    return compare_as<std::complex<double>>(a, b, options);
  }
  // A double cannot tell neighbouring 64-bit integers apart.
  const auto wide = [](ElementType type) { return is_integer(type) && size_of(type) == 8; };
  return wide(a.type) || wide(b.type) ? compare_as<long double>(a, b, options)
                                      : compare_as<double>(a, b, options);
}

}  // namespace phasor
