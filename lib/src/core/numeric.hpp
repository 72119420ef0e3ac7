#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <numbers>
#include <vector>

namespace phasor {

inline constexpr double pi = std::numbers::pi;
inline constexpr double degrees_per_radian = 180 / pi;

constexpr std::size_t divide_up(std::size_t count, std::size_t step) { return (count + step - 1) / step; }

template <class T>
constexpr T square(T value) {
  return value * value;
}

/// Half a period of a Hann window: it rises from 0 to 1 as `part` does, and is level beyond.
inline double raised_cosine(double part) {
  return part >= 1 ? 1 : part <= 0 ? 0 : square(std::sin(pi / 2 * part));
}

/// sin(πx) / πx.
inline double sinc(double x) { return x == 0 ? 1 : std::sin(pi * x) / (pi * x); }

/// The value that `fraction` of the others lie below. There is at least one.
template <class T>
T percentile(std::vector<T> values, double fraction) {
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

/// The offset of the first value that is NaN or larger in size than `limit`, or `count` if none is.
template <class T>
std::size_t find_beyond(const T* values, std::size_t count, T limit) {
  constexpr std::size_t block = 4096;
  const auto fits = [limit](T value) { return std::abs(value) <= limit; };
  for (std::size_t start = 0; start < count; start += block) {
    const std::size_t end = std::min(count, start + block);
    int all_fit = 1;  // no early exit, so that the loop vectorises
    for (std::size_t i = start; i < end; ++i) all_fit &= static_cast<int>(fits(values[i]));
    if (all_fit == 0) return std::find_if_not(values + start, values + end, fits) - values;
  }
  return count;
}

/// The complex product without operator*'s slow repair of infinities.
template <class T>
constexpr std::complex<T> times(std::complex<T> a, std::complex<T> b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// |z|², without the square root that std::norm takes.
template <class T>
constexpr T power_of(std::complex<T> z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

/// Reflects an index into [0, length) without repeating the edge: -1 gives 1.
constexpr std::size_t mirrored(std::ptrdiff_t index, std::size_t length) {
  const auto period = static_cast<std::ptrdiff_t>(2 * length - 2);
  if (index >= 0 && index < static_cast<std::ptrdiff_t>(length)) return index;
  if (period == 0) return 0;
  index = (index % period + period) % period;
  return index < static_cast<std::ptrdiff_t>(length) ? index : period - index;
}

/// Wraps an index into [0, length).
constexpr std::size_t wrapped(std::ptrdiff_t index, std::size_t length) {
  const auto period = static_cast<std::ptrdiff_t>(length);
  return index >= 0 && index < period ? index : (index % period + period) % period;
}

/// The signed number of a frequency bin, in the order of NumPy's fftfreq.
constexpr std::ptrdiff_t signed_bin(std::size_t bin, std::size_t length) {
  return static_cast<std::ptrdiff_t>(2 * bin < length ? bin : bin - length);
}

/// The same in cycles per sample.
constexpr double bin_frequency(std::size_t bin, std::size_t length) {
  return static_cast<double>(signed_bin(bin, length)) / static_cast<double>(length);
}

}  // namespace phasor
