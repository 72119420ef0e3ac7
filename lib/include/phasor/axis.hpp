#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace phasor {

/// Evenly spaced places in a unit: the times of frames, or the frequencies of bins. Results bring their axes,
/// so that tables and figures only read them.
struct Axis {
  std::size_t count = 1;
  /// Place i is (start + i * extent) / divisions. Dividing last keeps round values, such as 0.3, exact.
  double start = 0;
  double extent = 1;
  double divisions = 1;
  /// "Hz", "s" or "cycles/um".
  std::string unit = {};
  /// The upper half of the indices stands for places below the origin, as in NumPy's fftfreq.
  bool wraps = false;

  double origin() const { return start / divisions; }
  double step() const { return extent / divisions; }
  /// The place of an index, which may lie between two.
  double at(double index) const;
  /// The inverse of `at`, without wrapping.
  double index_of(double place) const { return (place * divisions - start) / extent; }
  std::vector<double> values() const;
};

/// How densely one axis of a signal or an image was sampled.
struct Sampling {
  /// Samples in one unit: a rate, or the reciprocal of a pixel size.
  double rate = 1;
  /// Of the frequencies: "Hz", "cycles/px".
  std::string frequency_unit = "Hz";

  /// The length / 2 + 1 bins of a real transform of `length` samples.
  Axis half_spectrum(std::size_t length) const;
  /// The bins of a complex transform, in its own order.
  Axis whole_spectrum(std::size_t length) const;
  /// The same bins in rising order, around `centre`.
  Axis centred_spectrum(std::size_t length, double centre = 0) const;
};

/// The sampling of pixels that are `size` of a length `unit` apart.
Sampling sampling_of_pixels(double size, const std::string& unit);

/// The times in seconds of `count` samples or frames: the first at sample `first`, and the rest `hop` apart.
Axis time_axis(std::size_t count, double rate, double first = 0, double hop = 1);

}  // namespace phasor
