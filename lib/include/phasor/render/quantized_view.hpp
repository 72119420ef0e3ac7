#pragma once

#include "phasor/quantize.hpp"
#include "phasor/render/result.hpp"

namespace phasor::render {

/// The same result with its numbers stored as `format` says. In a table, indices, times and frequencies that
/// only label an array's values stay as they are, and so do figures. `notify` hears once how many values were
/// clipped.
Result quantized(const Result& result, const Quantization& format, const Notify& notify = {});

}  // namespace phasor::render
