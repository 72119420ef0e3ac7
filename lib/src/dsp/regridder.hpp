#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "phasor/array.hpp"

namespace phasor {

/// `cubic` is the cubic spline through the rows, whose first and last pieces are parabolas (de Boor, "A
/// practical guide to splines").
enum class Interpolation { cubic, linear, hold };

/// Even times to interpolate at.
struct TimeGrid {
  double origin = 0;
  double step = 1;
  Interpolation method = Interpolation::cubic;
  /// A row that follows the one before by no more than this replaces it.
  double shortest_step = 0;
  /// A longer step is bridged by a straight line.
  double longest_curve = HUGE_VAL;
};

/// Samples at times that never fall.
struct TimedRows {
  std::span<const double> times;
  /// [times, channels].
  const double* values = nullptr;
};

/// Interpolates rows with uneven times at the points of a grid, a block at a time.
class Regridder {
 public:
  /// `next_rows` gives none at the end.
  Regridder(const TimeGrid& grid, std::size_t channels, std::function<TimedRows()> next_rows)
      : grid_(grid), channels_(channels), next_rows_(std::move(next_rows)) {}

  /// The next [frames, channels], valid until the next call. Empty if there never was a row.
  ArrayView next(std::size_t frames);

 private:
  void read_more();
  void fit_spline();
  bool is_gap(std::size_t interval) const {
    return times_[interval + 1] - times_[interval] > grid_.longest_curve;
  }
  void interpolate(double time, double* out) const;

  TimeGrid grid_;
  std::size_t channels_;
  std::function<TimedRows()> next_rows_;
  std::uint64_t done_ = 0;
  bool ended_ = false;

  /// A window of the rows, and the spline's second derivatives at them.
  std::vector<double> times_;
  std::vector<double> values_;
  std::vector<double> curvatures_;
  /// The row of the window at or before the time last served.
  std::size_t row_ = 0;
  Array<double> block_;
};

}  // namespace phasor
