#pragma once

#include <cstddef>
#include <span>

namespace phasor {

struct SineFit {
  /// In cycles per sample.
  double frequency;
  double amplitude;
};

/// Fits a sine and its harmonics by least squares, in which every sample counts alike, and subtracts them.
/// The offset is fitted too, but stays. `frequency` is a guess, within about half a cycle over all the
/// samples.
SineFit subtract_sine(std::span<double> samples, double frequency, std::size_t harmonics);

}  // namespace phasor
