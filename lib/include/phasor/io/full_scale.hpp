#pragma once

#include <memory>

#include "phasor/io/audio.hpp"

namespace phasor::io {

/// The same stream as float64, with `low` at -1 and `high` at 1. They are the ends of a converter's range, in
/// the numbers that the reader gives once its own full scale is at 1.
std::unique_ptr<AudioReader> with_full_scale(std::unique_ptr<AudioReader> reader, double low, double high);

}  // namespace phasor::io
