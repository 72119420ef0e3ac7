#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "phasor/units.hpp"

namespace phasor::io {

/// The pixel size that a file states.
struct Calibration {
  PixelSize size;
  /// A print or scan resolution, which nearly every program writes whether or not it means anything.
  bool is_dpi = false;
};

enum class DotsPer { inch, centimetre, metre };

/// Empty for the resolutions that programs write when they know none.
std::optional<Calibration> from_resolution(double across, double down, DotsPer unit);

/// A size with a unit for each axis, given in that of x. Empty if a size is not positive, or the units are
/// pixels or cannot be compared.
std::optional<Calibration> from_lengths(double x, std::string_view x_unit, double y, std::string_view y_unit);

/// A length in another unit. It stays as it is unless both units are known.
double converted_length(double length, std::string_view from, std::string_view to);
/// A time in seconds; 0 if the unit is not known.
double converted_to_seconds(double time, std::string_view unit);

/// How many metres a unit is, if it is a known length.
std::optional<double> metres_in(std::string_view unit);

}  // namespace phasor::io
