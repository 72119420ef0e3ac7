#pragma once

#include <optional>

#include "dsp/regridder.hpp"
#include "io/table/rows.hpp"

namespace phasor::io {

/// How the rows of a table become evenly spaced samples.
struct Timing {
  double rate = 0;
  std::uint64_t frames = 0;
  /// In the units of the rows' times. Nothing if the rows are the samples.
  std::optional<TimeGrid> grid = {};
  /// No sample is lost, and no time is more than a step out.
  bool is_nearly_even = false;
};

/// Reads the times of a table, and reports what has to be done about them. It settles the order of day and
/// month in the plan's clock. A plan without a clock takes the rows at `rate`.
Timing find_timing(OpenedTable& table, RowPlan& plan, double rate, const ReadOptions& options);

}  // namespace phasor::io
