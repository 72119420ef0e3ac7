#pragma once

#include <vector>

#include "io/table/table_rows.hpp"
#include "io/table/table_timing.hpp"

namespace phasor::io {

/// Interpolates rows with uneven times at the points of a grid, a block at a time. `cubic` is the cubic
/// spline through the rows, whose first and last pieces are parabolas (de Boor, "A practical guide to
/// splines").
class Regridder {
 public:
  Regridder(TableRows& rows, const TimeGrid& grid, std::uint64_t frames)
      : rows_(rows), grid_(grid), frames_(frames) {}

  /// At most `most` frames, valid until the next call. Empty at the end.
  ArrayView next(std::size_t most);

 private:
  void read_more();
  void fit_spline();
  bool is_gap(std::size_t interval) const {
    return times_[interval + 1] - times_[interval] > grid_.longest_curve;
  }
  void interpolate(double time, double* out) const;

  TableRows& rows_;
  TimeGrid grid_;
  std::uint64_t frames_;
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

}  // namespace phasor::io
