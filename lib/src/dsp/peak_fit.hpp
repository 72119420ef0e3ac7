#pragma once

#include <array>

#include "phasor/window.hpp"

namespace phasor {

/// Finds where between its bins a sinusoid lies, by comparing three bins with the window's own response. It
/// is exact for one steady sinusoid, along either axis of a picture or in a signal.
class PeakFit {
 public:
  struct Place {
    /// From the middle bin, in bins.
    double offset;
    /// What the middle bin reads of a sinusoid of amplitude 1.
    double response;
  };

  explicit PeakFit(Taper window);

  /// The amplitudes of a local maximum and of its two neighbours.
  Place place(double below, double centre, double above) const;
  /// The least that `response` can be: the window's scalloping loss.
  double lowest_response() const;

 private:
  /// Straight lines between this many offsets are within 1e-5 of a bin.
  static constexpr std::size_t steps = 128;

  /// Rises with the offset.
  double imbalance(double lower, double centre, double higher) const;

  /// Both neighbours of a sinusoid on a bin all but vanish, so the higher one is compared with the centre.
  bool is_narrow_;
  double furthest_offset_;
  /// At even steps of the offset.
  std::array<double, steps + 1> imbalances_{};
  std::array<double, steps + 1> responses_{};
};

}  // namespace phasor
