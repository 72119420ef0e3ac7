#pragma once

#include "phasor/io/audio.hpp"

namespace phasor::io {

/// Makes the places that metadata names count from the selection's first frame: time references move on, and
/// markers and loops move back, or go if they lie outside. A block that is too short to parse stays as it is.
void move_positions(AudioFormat& format);

}  // namespace phasor::io
