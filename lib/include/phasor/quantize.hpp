#pragma once

#include "phasor/array.hpp"
#include "phasor/error.hpp"

namespace phasor {

/// How a device stores numbers. Q15 is {ElementType::int16, 0x1p15}.
struct Quantization {
  /// Any type but boolean and float16.
  ElementType type = ElementType::int16;
  /// Multiplies each value first.
  double scale = 1;
  /// Complex values are stored as pairs of `type`, which is real, on a further last axis of length 2.
  bool pairs = false;
};

/// Scales, rounds and saturates. Integers are rounded to nearest with halves away from zero, and floats as
/// IEEE 754 rounds them. Each part of a complex value counts as one if it is clipped. NaN has no integer, and
/// complex values have no real type: both throw ErrorKind::input.
Converted quantized(const ArrayView& values, const Quantization& format);

/// "clipped 3 values to the range of int16", with the code `saturated`.
Message saturation_message(std::size_t clipped, const Quantization& format);

}  // namespace phasor

namespace phasor::codes {
/// Values did not fit their new type.
inline constexpr Code saturated{"saturated"};
/// Complex values were to be stored in a real type.
inline constexpr Code complex_into_real{"complex_into_real"};
}  // namespace phasor::codes
