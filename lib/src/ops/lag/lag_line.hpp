#pragma once

#include <cstddef>
#include <vector>

namespace phasor {

/// A lag that grows steadily.
struct LagLine {
  double start = 0;
  double slope = 0;

  double at(double time) const { return start + slope * time; }
};

/// The lag that one short stretch gave.
struct LagPoint {
  double time = 0;
  double lag = 0;
  /// From near 0, for what chance could give, to about 1.
  double vote = 0;
};

struct LagAgreement {
  LagLine line;
  /// Of the points on the line.
  double votes = 0;
  std::size_t points = 0;
};

/// The line that most of the votes lie on, however many points are wild. A point may be `tolerance` off, and
/// further by what the slope gives over `blur` samples.
LagAgreement fit_lag_line(const std::vector<LagPoint>& points, double steepest, double tolerance,
                          double blur);

}  // namespace phasor
