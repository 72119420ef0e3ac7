#pragma once

#include <cmath>
#include <vector>

#include "io/table/rows.hpp"

/// Measures of a table's times, in the units of its clock. Each takes one pass and little memory.
namespace phasor::io {

/// A least-squares line, by Welford's running sums.
class LineFit {
 public:
  void add(double x, double y);

  double slope() const { return xx_ > 0 ? xy_ / xx_ : 0; }
  double intercept() const { return mean_y_ - slope() * mean_x_; }
  double rms_residual() const;

 private:
  double count_ = 0;
  double mean_x_ = 0;
  double mean_y_ = 0;
  double xx_ = 0;
  double xy_ = 0;
  double yy_ = 0;
};

struct StepSurvey {
  std::size_t rows = 0;
  double first = 0;
  double last = 0;
  double shortest = HUGE_VAL;
  double longest = -HUGE_VAL;
  /// The rows that these two steps lead to.
  std::size_t shortest_at = 0;
  std::size_t longest_at = 0;
  /// All the steps of a short table, and a fair sample of a long one's.
  std::vector<double> sample;

  double mean() const { return (last - first) / static_cast<double>(rows - 1); }
};

StepSurvey survey_steps(TableRows& rows);

/// A row that follows the one before by less than this share of a step is taken to repeat it.
inline constexpr double repeating_step = 0.25;
/// In steps. Over a longer gap a curve would only invent a swing.
inline constexpr double longest_curved_gap = 10;

/// How the times lie about an even grid.
struct GridSurvey {
  /// Of the steps above 0.
  double median_step = 0;
  /// The mean of the steps that are not odd.
  double usual_step = 0;
  /// Steps that are not within a half of the median.
  std::size_t odd_steps = 0;
  std::size_t first_odd_at = 0;
  double first_odd_step = 0;
  /// Steps under `repeating_step`, and those of them that are 0.
  std::size_t repeats = 0;
  std::size_t equal_times = 0;
  /// Steps over `longest_curved_gap`.
  std::size_t long_gaps = 0;
  /// What the times were rounded to, or 0.
  double quantum = 0;
  /// How long the clock shows one time: the mean of the steps, each weighted by its length.
  double tick = 0;
  /// From the line through the first time and the last.
  double largest_deviation = 0;
  /// That deviation against the row's number.
  LineFit by_row;
  /// The deviation from usual steps against the sample's number, which counts lost samples too.
  LineFit by_sample;
  /// The number of the last sample.
  double last_sample = 0;
};

/// The times must rise on the whole, and never fall. `noise` is the error that a time has as a double.
GridSurvey survey_grid(TableRows& rows, const StepSurvey& steps, double noise);

}  // namespace phasor::io
