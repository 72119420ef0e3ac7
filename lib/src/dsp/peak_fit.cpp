#include "dsp/peak_fit.hpp"

#include <algorithm>
#include <cmath>

namespace phasor {
namespace {

/// A main lobe that ends within this many bins leaves almost nothing in the neighbours of a centred tone.
constexpr double narrow_lobe_bins = 1.75;
/// Only the flat top's highest bin can lie more than half a bin from the sinusoid.
constexpr double furthest_flat_top_offset = 0.999;

}  // namespace

PeakFit::PeakFit(Taper window)
    : is_narrow_(main_lobe_bins(window) < narrow_lobe_bins),
      furthest_offset_(window == Window::flattop ? furthest_flat_top_offset : 0.5) {
  for (std::size_t step = 0; step <= steps; ++step) {
    const double offset = furthest_offset_ * static_cast<double>(step) / steps;
    responses_[step] = window_response(window, offset);
    imbalances_[step] =
        imbalance(window_response(window, 1 + offset), responses_[step], window_response(window, 1 - offset));
  }
}

double PeakFit::imbalance(double lower, double centre, double higher) const {
  const double other = is_narrow_ ? centre : lower;
  return (higher - other) / (higher + other);
}

PeakFit::Place PeakFit::place(double below, double centre, double above) const {
  if (below == above) return {0, 1};
  const double seen = imbalance(std::min(below, above), centre, std::max(below, above));
  const auto* next = std::upper_bound(&imbalances_[1], &imbalances_.back(), seen);
  const std::size_t step = next - imbalances_.data() - 1;
  const double share = std::clamp((seen - next[-1]) / (*next - next[-1]), 0.0, 1.0);
  return {std::copysign(furthest_offset_ * (static_cast<double>(step) + share) / steps, above - below),
          std::lerp(responses_[step], responses_[step + 1], share)};
}

double PeakFit::lowest_response() const { return std::ranges::min(responses_); }

}  // namespace phasor
