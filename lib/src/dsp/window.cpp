#include "phasor/window.hpp"

#include <cmath>

#include "core/numeric.hpp"

namespace phasor {
namespace {

/// Every window is a sum of cosines with these weights and alternating signs.
std::vector<double> cosine_weights(Window window) {
  switch (window) {
    case Window::hann:
      return {0.5, 0.5};
    case Window::hamming:
      return {0.54, 0.46};
    case Window::blackman:
      return {0.42, 0.5, 0.08};
    case Window::blackman_harris:
      return {0.35875, 0.48829, 0.14128, 0.01168};
    case Window::flattop:
      return {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368};
    default:
      return {1};
  }
}

}  // namespace

std::vector<double> make_window(Window window, std::size_t length) {
  const std::vector<double> weights = cosine_weights(length > 1 ? window : Window::none);
  std::vector<double> values(length, weights[0]);
  for (std::size_t term = 1; term < weights.size(); ++term) {
    const double weight = term % 2 == 0 ? weights[term] : -weights[term];
    for (std::size_t i = 0; i < length; ++i) {
      values[i] +=
          weight * std::cos(2 * pi * static_cast<double>(term * i % length) / static_cast<double>(length));
    }
  }
  return values;
}

double window_response(Window window, double offset) {
  const std::vector<double> weights = cosine_weights(window);
  double sum = weights[0] * sinc(offset);
  for (std::size_t term = 1; term < weights.size(); ++term) {
    sum += weights[term] / 2 *
           (sinc(offset - static_cast<double>(term)) + sinc(offset + static_cast<double>(term)));
  }
  return std::abs(sum) / weights[0];
}

}  // namespace phasor
