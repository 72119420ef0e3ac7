#include "phasor/compare.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/numeric.hpp"
#include "core/visit.hpp"
#include "ops/compare/comparing.hpp"
#include "phasor/error.hpp"

namespace phasor {
namespace {

template <class T>
T difference_of(T a, T b, double period) {
  if (a == b) return T{0};  // equal infinities have no difference to take
  if constexpr (!is_complex_type<T>) {
    if (period > 0) return std::remainder(a - b, static_cast<T>(period));
  }
  return a - b;
}

/// Calls visit(offset, a, b) for each pair of elements, as T.
template <class T, class Visit>
void for_each_pair(const ArrayView& a, const ArrayView& b, const Visit& visit) {
  std::array<T, 512> from_a{};
  std::array<T, 512> from_b{};
  for (std::size_t start = 0, size = a.size(); start < size; start += from_a.size()) {
    const std::size_t count = std::min(from_a.size(), size - start);
    a.read(start, count, from_a.data());
    b.read(start, count, from_b.data());
    for (std::size_t i = 0; i < count; ++i) visit(start + i, from_a[i], from_b[i]);
  }
}

/// Checks that two arrays can be compared, and calls `work` with a value of a type that holds both.
template <class Work>
auto in_common_type(const ArrayView& a, const ArrayView& b, const CompareOptions& options, const Work& work) {
  require_samples(a);
  require_samples(b);
  if (!(options.atol >= 0 && options.rtol >= 0 && options.period >= 0 && options.l2.value_or(0) >= 0 &&
        std::isfinite(options.scale)))
    throw Error(ErrorKind::usage, "tolerances and the period must be 0 or more, and the scale finite");
  if (squeezed(a.shape) != squeezed(b.shape)) {
    throw Error(ErrorKind::input, codes::shapes_differ,
                "the shapes differ, " + format_shape(a.shape) + " against " + format_shape(b.shape));
  }
  if (is_complex(a.type) || is_complex(b.type)) {
    if (options.period > 0)
      throw Error(ErrorKind::input, codes::complex_angles, "complex numbers are not angles");
    return work(std::complex<double>{});
  }
  // A double cannot tell neighbouring 64-bit integers apart.
  const auto wide = [](ElementType type) { return is_integer(type) && size_of(type) == 8; };
  return wide(a.type) || wide(b.type) ? work(0.0L) : work(0.0);
}

/// `marks` may be null.
template <class T>
Comparison compare_as(const ArrayView& a, const ArrayView& b, const CompareOptions& options,
                      std::vector<bool>* marks) {
  Comparison result;
  long double error = 0;
  long double reference = 0;
  for_each_pair<T>(a, b, [&](std::size_t offset, T got, T wanted) {
    const auto apart =
        static_cast<double>(std::abs(difference_of<T>(got * options.scale, wanted, options.period)));
    const auto expected = static_cast<double>(std::abs(wanted));
    error += static_cast<long double>(apart) * apart;
    if (std::isfinite(expected)) reference += static_cast<long double>(expected) * expected;
    if (apart > result.max_abs || std::isnan(apart)) result.max_abs = apart;
    const bool fails =
        apart != 0 && !(std::isfinite(apart) && apart <= options.atol + options.rtol * expected);
    if (marks != nullptr) (*marks)[offset] = fails;
    if (fails && result.mismatches++ == 0) result.first_mismatch = offset;
  });
  const auto size = static_cast<long double>(a.size());
  if (error != 0) {
    result.rms = static_cast<double>(std::sqrt(error / size));
    result.relative_l2 = static_cast<double>(std::sqrt(error / reference));
  }
  result.agrees = options.l2 ? result.relative_l2 <= *options.l2 : result.mismatches == 0;
  if (!options.l2 || options.atol > 0 || options.rtol > 0) return result;

  const double share = *options.l2 * static_cast<double>(std::sqrt(reference / size));
  const Comparison by_element =
      result.agrees ? Comparison{} : compare_as<T>(a, b, {share, 0, options.period, options.scale}, marks);
  result.mismatches = by_element.mismatches;
  result.first_mismatch = by_element.first_mismatch;
  return result;
}

}  // namespace

Comparison compare(const ArrayView& a, const ArrayView& b, const CompareOptions& options) {
  return in_common_type(a, b, options, [&]<class T>(T) { return compare_as<T>(a, b, options, nullptr); });
}

Comparison compare_and_mark(const ArrayView& a, const ArrayView& b, const CompareOptions& options,
                            std::vector<bool>& is_mismatch) {
  return in_common_type(a, b, options,
                        [&]<class T>(T) { return compare_as<T>(a, b, options, &is_mismatch); });
}

AnyArray difference(const ArrayView& a, const ArrayView& b, const CompareOptions& options) {
  return in_common_type(a, b, options, [&]<class T>(T) {
    using Out = std::conditional_t<is_complex_type<T>, T, double>;
    Array<Out> values(b.shape);
    for_each_pair<T>(a, b, [&](std::size_t offset, T got, T wanted) {
      values[offset] = static_cast<Out>(difference_of<T>(got * options.scale, wanted, options.period));
    });
    return AnyArray(std::move(values));
  });
}

std::vector<double> round_scales_near(double fitted) {
  // Quantisation noise leaves a fit this close to the true scale, and a test of each tells the rest.
  constexpr double near = 0.01;
  const double size = std::abs(fitted);
  const double digit = std::pow(10.0, 3 - std::floor(std::log10(size)));
  std::vector<double> scales;
  for (const double round :
       {std::exp2(std::round(std::log2(size))), size >= 1 ? std::round(size) : 1 / std::round(1 / size),
        std::round(size * digit) / digit}) {
    const double scale = std::copysign(round, fitted);
    if (std::abs(round - size) <= near * size && scale != fitted && std::ranges::count(scales, scale) == 0)
      scales.push_back(scale);
    if (scale == fitted) break;
  }
  scales.push_back(fitted);
  return scales;
}

double fit_scale(const ArrayView& a, const ArrayView& b, CompareOptions options) {
  const double fitted = in_common_type(a, b, options, [&](auto) {
    long double along = 0;
    long double energy = 0;
    for_each_pair<std::complex<double>>(
        a, b, [&](std::size_t, std::complex<long double> got, std::complex<long double> wanted) {
          if (!std::isfinite(power_of(got) + power_of(wanted))) return;
          along += got.real() * wanted.real() + got.imag() * wanted.imag();
          energy += power_of(got);
        });
    return static_cast<double>(along / energy);
  });
  if (!std::isnormal(fitted)) return 1;
  for (const double scale : round_scales_near(fitted)) {
    options.scale = scale;
    if (scale == fitted || compare(a, b, options).agrees) break;
  }
  return options.scale;
}

}  // namespace phasor
