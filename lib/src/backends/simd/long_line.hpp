#pragma once

#include "backends/line_fft.hpp"
#include "backends/simd/lane_driver.hpp"

namespace phasor::simd {

/// A transform too long to give each lane its own: it is folded into a matrix, whose columns fill the lanes.
SharedLine<float> make_long_line(const LaneDriver& driver, std::size_t n);

}  // namespace phasor::simd
