#pragma once

#include "phasor/explain.hpp"
#include "phasor/io.hpp"

namespace phasor::io {

/// Undoes what the formats of two files alone made different, so that their values can be compared. `options`
/// are those that `a` was read with.
///
/// - CSV is read as double, and is rounded to float32 beside a file of that type.
/// - Real pairs on a last axis of length 2 become complex beside complex values.
/// - A text array whose only axis is free takes the shape of `b`.
///
/// Returns how a device stored `a`, for `explain`.
Storage make_comparable(Data& a, Data& b, const ReadOptions& options);

}  // namespace phasor::io
