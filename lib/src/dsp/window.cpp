#include "phasor/window.hpp"

#include <array>
#include <cmath>

#include "core/numeric.hpp"
#include "dsp/kaiser.hpp"
#include "phasor/memory.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// Every window but Kaiser's is a sum of cosines with these weights and alternating signs.
std::span<const double> cosine_weights(Window window) {
  static constexpr std::array none{1.0};
  static constexpr std::array hann{0.5, 0.5};
  static constexpr std::array hamming{0.54, 0.46};
  static constexpr std::array blackman{0.42, 0.5, 0.08};
  static constexpr std::array blackman_harris{0.35875, 0.48829, 0.14128, 0.01168};
  static constexpr std::array flattop{0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368};
  switch (window) {
    case Window::hann:
      return hann;
    case Window::hamming:
      return hamming;
    case Window::blackman:
      return blackman;
    case Window::blackman_harris:
      return blackman_harris;
    case Window::flattop:
      return flattop;
    default:
      return none;
  }
}

double checked_beta(Taper window) {
  if (window.beta >= 0 && window.beta <= Taper::highest_beta) return window.beta;
  throw Error(ErrorKind::usage, "a Kaiser window's beta is from 0 to " + rounded(Taper::highest_beta) +
                                    ", not " + rounded(window.beta));
}

/// The Fourier transform of Kaiser's window, up to a factor.
double kaiser_transform(double beta, double offset) {
  const double excess = square(beta) - square(pi * offset);
  const double root = std::sqrt(std::abs(excess));
  return excess > 0 ? std::sinh(root) / root : sinc(root / pi);
}

}  // namespace

std::vector<double> make_window(Taper window, std::size_t length) {
  require_memory(static_cast<double>(length) * sizeof(double));
  const double beta = checked_beta(window);
  const double kaiser_peak = bessel_i0(beta);
  const std::span<const double> weights = cosine_weights(window);
  const auto period = static_cast<double>(length);
  const auto value_at = [&](std::size_t i) {
    if (window == Window::kaiser)
      return unscaled_kaiser(beta, 2 * static_cast<double>(i) / period - 1) / kaiser_peak;
    double sum = weights[0];
    for (std::size_t term = 1; term < weights.size(); ++term) {
      sum += (term % 2 == 0 ? weights[term] : -weights[term]) *
             std::cos(2 * pi * static_cast<double>(term * i % length) / period);
    }
    return sum;
  };
  std::vector<double> values(length, 1);
  for (std::size_t i = 0; length > 1 && 2 * i <= length; ++i)
    values[i] = values[(length - i) % length] = value_at(i);
  return values;
}

std::vector<double> power_complementary_window(std::size_t length) {
  require_memory(static_cast<double>(length) * sizeof(double));
  std::vector<double> values(length);
  for (std::size_t i = 0; 2 * i < length; ++i) {
    const double sine = std::sin(pi * (static_cast<double>(i) + 0.5) / static_cast<double>(length));
    values[i] = values[length - 1 - i] = std::sin(pi / 2 * square(sine));
  }
  return values;
}

double window_response(Taper window, double offset) {
  if (window == Window::kaiser)
    return std::abs(kaiser_transform(checked_beta(window), offset)) / kaiser_transform(window.beta, 0);
  const std::span<const double> weights = cosine_weights(window);
  double sum = weights[0] * sinc(offset);
  for (std::size_t term = 1; term < weights.size(); ++term) {
    sum += weights[term] / 2 *
           (sinc(offset - static_cast<double>(term)) + sinc(offset + static_cast<double>(term)));
  }
  return std::abs(sum) / weights[0];
}

double main_lobe_bins(Taper window) {
  if (window == Window::kaiser) return std::hypot(1, checked_beta(window) / pi);
  return static_cast<double>(cosine_weights(window).size());
}

double noise_bandwidth_bins(Taper window, std::size_t length) {
  double sum = 0;
  double squares = 0;
  for (const double weight : make_window(window, length)) {
    sum += weight;
    squares += weight * weight;
  }
  return static_cast<double>(length) * squares / square(sum);
}

}  // namespace phasor
