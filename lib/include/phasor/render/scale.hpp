#pragma once

#include <string>
#include <vector>

namespace phasor::render {

struct Tick {
  /// From 0 to 1 along the axis.
  double position;
  /// Empty for a minor tick.
  std::string label;
};

struct Scale {
  /// At the left or the bottom, and at the other end.
  double from = 0;
  double to = 1;
  std::string label = {};
  bool logarithmic = false;
  /// Ticks show values times this, as when hertz are shown in kilohertz.
  double shown_scale = 1;
  /// Ticks prefer multiples of 15 and 45.
  bool in_degrees = false;
  /// A logarithmic scale is nearly linear below this, as the mel scale is.
  double knee = 0;

  double position(double value) const;
  double value_at(double position) const;
  /// Round numbers, with at most about `most` labels.
  std::vector<Tick> ticks(double most) const;
};

/// These choose a unit that keeps the numbers short.
Scale frequency_scale(double from_hz, double to_hz, bool logarithmic);
Scale time_scale(double from_s, double to_s);

}  // namespace phasor::render
