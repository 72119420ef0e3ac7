#pragma once

#include "phasor/image_spectrum.hpp"

namespace phasor {

/// Superseded by bytes_needed. This is for each pixel of a plane.
inline constexpr double image_spectrum_bytes = 6;

}  // namespace phasor
