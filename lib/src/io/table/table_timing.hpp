#pragma once

#include <cmath>
#include <optional>

#include "io/table/table_rows.hpp"

namespace phasor::io {

/// Even times to interpolate a table at, in the units of its clock.
struct TimeGrid {
  double origin = 0;
  double step = 1;
  Resampling method = Resampling::cubic;
  /// A row that follows the one before by no more than this replaces it.
  double shortest_step = 0;
  /// A longer step is bridged by a straight line.
  double longest_curve = HUGE_VAL;
};

struct Timing {
  double rate = 0;
  std::uint64_t frames = 0;
  /// Nothing if the rows are the samples.
  std::optional<TimeGrid> grid = {};
  /// No sample is lost, and no time is more than a step out.
  bool is_nearly_even = false;
};

/// Reads the times of a table, whose `plan` has a clock, and tells `options` what has to be done about them.
Timing find_timing(OpenedTable& table, const RowPlan& plan, const ReadOptions& options);

}  // namespace phasor::io
