#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "phasor/window.hpp"

namespace phasor {

/// Tells from a bin and its two neighbours how far off the bin a grating lies.
class LobeShape {
 public:
  struct Place {
    double offset;
    /// What the bin reads of a grating of amplitude 1.
    double response;
  };

  explicit LobeShape(Taper window) : is_narrow_(main_lobe_bins(window) < 1.5) {
    for (std::size_t i = 0; i <= steps; ++i) {
      const double offset = 0.5 * static_cast<double>(i) / steps;
      responses_[i] = window_response(window, offset);
      leans_[i] =
          lean(window_response(window, 1 + offset), responses_[i], window_response(window, 1 - offset));
    }
  }

  Place place(double below, double centre, double above) const {
    if (below == above) return {0, 1};
    const double measured = lean(std::min(below, above), centre, std::max(below, above));
    const std::size_t i =
        std::upper_bound(leans_.begin() + 1, leans_.end() - 1, measured) - leans_.begin() - 1;
    const double onward = std::clamp((measured - leans_[i]) / (leans_[i + 1] - leans_[i]), 0.0, 1.0);
    return {std::copysign(0.5 * (static_cast<double>(i) + onward) / steps, above - below),
            std::lerp(responses_[i], responses_[i + 1], onward)};
  }

 private:
  static constexpr std::size_t steps = 64;

  /// Rises with the offset. Without a window both neighbours rise together, so only the higher one tells.
  double lean(double lower, double centre, double higher) const {
    return is_narrow_ ? higher / (centre + higher) : (higher - lower) / (lower + 2 * centre + higher);
  }

  bool is_narrow_;
  std::array<double, steps + 1> leans_{};
  std::array<double, steps + 1> responses_{};
};

}  // namespace phasor
