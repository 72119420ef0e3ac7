#pragma once

#include "phasor/image_spectrum.hpp"

namespace phasor {

/// Throws ErrorKind::usage unless the spectrum's size, amplitudes and pixels agree.
void require_consistent(const ImageSpectrum& spectrum);
/// Throws ErrorKind::usage unless both sizes are positive and finite.
void require_positive(const PixelSize& pixel);

/// What turns a squared amplitude into a power_density.
double density_per_squared_amplitude(const ImageSpectrum& spectrum);

/// Calls visit(y, x) for the bins that are their own conjugates, and so have no twin to add.
template <class Visit>
void for_each_lone_bin(std::size_t height, std::size_t width, const Visit& visit) {
  const auto lone = [](std::size_t length) { return length % 2 == 0 ? Shape{0, length / 2} : Shape{0}; };
  for (const std::size_t y : lone(height)) {
    for (const std::size_t x : lone(width)) visit(y, x);
  }
}

}  // namespace phasor
