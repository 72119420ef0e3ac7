#pragma once

#include "phasor/array.hpp"

namespace phasor {

/// Copies `count` frames of a [frames, channels] block, from `first` on, to column `column` of the rows of
/// `planar`. `position` is the first frame's place in the stream, for the message about a value that is not
/// finite.
void deinterleave(const ArrayView& block, std::size_t first, std::size_t count, std::uint64_t position,
                  Array<float>& planar, std::size_t column);

}  // namespace phasor
