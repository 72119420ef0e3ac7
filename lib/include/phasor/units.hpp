#pragma once

#include <string>

namespace phasor {

/// The distance between an image's rows and between its columns. Frequencies are in cycles per `unit`.
struct PixelSize {
  double y = 1;
  double x = 1;
  std::string unit = "px";
};

/// Levels in decibels never go below this, so that silence is finite.
inline constexpr double lowest_db = -300;

/// 10 log10(power), floored at lowest_db.
double power_to_db(double power);

}  // namespace phasor
