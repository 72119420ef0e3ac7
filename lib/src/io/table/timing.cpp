#include "io/table/timing.hpp"

#include <algorithm>
#include <cfloat>

#include "io/table/time_survey.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// Up to 4 MiB, every cell is checked before the first sample is handed out. A longer table's first pass
/// reads only its times.
constexpr std::size_t most_checked_pieces = 16;
/// In steps. Less jitter than this moves a tone at half the rate by under -70 dB, and interpolation would do
/// more harm.
constexpr double negligible_jitter = 1e-4;
/// A step that is out by this share of the mean, or more, is not jitter.
constexpr double most_step_error = 0.45;
/// In ticks. Rounding leaves an RMS error of 0.29, and ticks that are themselves uneven leave more.
constexpr double most_rounding_rms = 0.35;
constexpr double most_uneven_tick_rms = 0.6;
/// Where times are rounded as coarsely as they step, one long step is a lost sample, but this many that keep
/// to a line are rounding. A record must also last this many ticks for its rate to be known to 2%.
constexpr double fewest_ticks = 8;
constexpr double most_rate_error = 0.02;
/// Beyond these shares of odd and of repeating steps, a table is uneven throughout.
constexpr double most_odd_share = 0.15;
constexpr double most_repeating_share = 0.02;
/// Gaps may make a table this many times as long, unless resampling was asked for.
constexpr double most_growth = 5;
constexpr double most_grid_points = 0x1p32;
/// Relative to a step or a rate, what arithmetic alone can lose.
constexpr double arithmetic_error = 1e-9;

Interpolation interpolation_of(Resampling method) {
  return method == Resampling::hold     ? Interpolation::hold
         : method == Resampling::linear ? Interpolation::linear
                                        : Interpolation::cubic;
}

/// The grid of a sampler that lost some samples.
TimeGrid grid_with_gaps(double origin, double step, Resampling method) {
  return {origin, step, interpolation_of(method), repeating_step * step, (longest_curved_gap + 0.5) * step};
}

/// The first pass over a table's rows, which also reports the lines that give none.
StepSurvey survey_rows(OpenedTable& table, const RowPlan& plan, const Listener& listener) {
  TableRows rows(table, plan);
  StepSurvey steps = survey_steps(rows);
  if (steps.rows == 0) throw Error(ErrorKind::input, "has no row with values; check the step that made it");
  const SkippedLines& skipped = rows.skipped();
  if (skipped.missing > 0) {
    listener.warn("has " + counted(skipped.missing, "row") + " with empty or missing values, from line " +
                  std::to_string(skipped.first_missing) +
                  " on; those between other rows count as lost samples");
  }
  // An empty line after every row is only a way to end lines.
  if (!plan.clock && plan.roles.size() == 1 && skipped.empty > 0 && skipped.empty + 1 < steps.rows) {
    listener.warn(
        "skipped " + counted(skipped.empty, "empty line") +
        " among its values; if they are missing samples, write NA in them so that they keep their time");
  }
  if (skipped.footer > 0)
    listener.warn("left out " + counted(skipped.footer, "line") + " after the last whole row");
  if (const std::size_t changes = rows.daylight_saving_changes(); changes > 0)
    listener.note("took " + counted(changes, "jump") +
                  " of an hour in its times for daylight saving, not for a gap");
  return steps;
}

/// Whether 01/06/25 is in January or in June matters once the date changes. The true order gives the
/// shortest step there, as a day is shorter than a month.
Clock settle_date_order(OpenedTable& table, RowPlan plan, const Clock& clock, const Listener& listener) {
  const std::vector<Clock> readings = readings_of(table.layout, clock);
  if (readings.size() == 1) return clock;
  std::vector<double> longest_steps;
  for (const Clock& reading : readings) {
    plan.clock = reading;
    try {
      TableRows rows(table, plan);
      const StepSurvey steps = survey_steps(rows);
      longest_steps.push_back(std::max(steps.longest, -steps.shortest));
    } catch (const Error&) {
      longest_steps.push_back(HUGE_VAL);
    }
  }
  const auto shortest = std::ranges::min_element(longest_steps);
  const Clock& best = readings[shortest - longest_steps.begin()];
  constexpr std::array first_fields{"month", "day", "year"};
  // A step of a year or so is not worth a note.
  const auto is_rival = [&](double step) { return step > *shortest && step < 32.0 * seconds_per_day; };
  if (std::ranges::any_of(longest_steps, is_rival))
    listener.note(std::string("its dates are taken to have the ") +
                  first_fields[static_cast<int>(best.order)] + " first");
  return best;
}

/// Decides what a clock's times say about the sampling.
class ClockTiming {
 public:
  ClockTiming(OpenedTable& table, const RowPlan& plan, const Clock& clock, const ReadOptions& options)
      : table_(table),
        plan_(plan),
        clock_(clock),
        options_(options),
        listener_(options),
        steps_(survey_rows(table, plan, listener_)) {
    const double largest = std::max(std::abs(steps_.first), std::abs(steps_.last));
    // Unix times were mostly doubles before they were printed.
    noise_ = DBL_EPSILON * (2 * largest + (clock_.has_stamps ? 0 : static_cast<double>(clock_.origin)));
  }

  Timing decide() {
    require_rising();
    const bool asked = options_.resample >= Resampling::cubic;
    if (asked && options_.rate > 0) return resampled(1 / (options_.rate * clock_.seconds), options_.rate);
    const double mean = steps_.mean();
    if (steps_.longest - steps_.shortest <= std::min(2 * noise_, 0.1 * mean) + arithmetic_error * mean)
      return {rate_of(mean, 2 * noise_ / duration()), steps_.rows, std::nullopt, true};

    TableRows rows(table_, plan_);
    grid_ = survey_grid(rows, steps_, noise_);
    const bool nearly_even =
        std::max(mean - steps_.shortest, steps_.longest - mean) < most_step_error * mean &&
        grid_.largest_deviation <= mean;
    if (nearly_even && grid_.by_row.rms_residual() <= negligible_jitter * fitted_step())
      return as_they_are(true);
    if (!asked && is_rounded())
      return with_note("its times are rounded to " + in_seconds(grid_.quantum), nearly_even);
    if (is_coarse())
      return with_note("its clock moves only every " + in_seconds(grid_.tick) + " or so", false);
    if (options_.resample == Resampling::never) {
      if (nearly_even) return as_they_are(true);
    } else if (nearly_even || is_regular()) {
      return regridded(nearly_even);
    }
    if (asked) return resampled(grid_.median_step, rate_of(grid_.median_step, 0));
    if (const std::optional<double> rate = table_.layout.preamble.rate; rate && keeps_to(*rate)) {
      listener_.note("its times are uneven, so its rows are taken at the " + rounded(*rate, 7) +
                     " Hz that it states");
      return {*rate, steps_.rows};
    }
    fail_uneven();
  }

 private:
  double duration() const { return steps_.last - steps_.first; }
  /// The slope of the least-squares line through the times.
  double fitted_step() const { return steps_.mean() + grid_.by_row.slope(); }
  std::string in_seconds(double time) const { return rounded(time * clock_.seconds) + " s"; }
  std::string place(std::size_t row) const {
    return place_of(TableRows(table_, plan_).line_of(row), clock_.column);
  }
  /// For a remedy that takes the rows as they are.
  Facts facts_at(double rate) const {
    return {{"column", table_.layout.columns[clock_.column].handle()}, {"rate", rounded(rate, 7)}};
  }

  /// A whole rate that the times cannot rule out is the true one.
  double rate_of(double step, double relative_doubt) const {
    const double rate = 1 / (step * clock_.seconds);
    if (!std::isnormal(rate))
      throw Error(ErrorKind::input, codes::needs_rate, "its times give no rate that a number can hold");
    const double whole = std::round(rate);
    return rate > 0.75 && std::abs(rate - whole) <= rate * (relative_doubt + arithmetic_error) ? whole : rate;
  }

  void require_rising() const {
    if (steps_.shortest < 0 && steps_.longest > 0) {
      throw Error(ErrorKind::input, codes::needs_rate,
                  place(steps_.shortest_at) + ": the time goes back by " + in_seconds(-steps_.shortest) +
                      ", so it gives no rate");
    }
    if (!(duration() > 0 && std::isfinite(duration())))
      throw Error(ErrorKind::input, codes::needs_rate, "its time column does not rise, so it gives no rate");
  }

  /// Whether even times would have been printed as these are.
  bool is_rounded() const {
    const double quantum = grid_.quantum;
    const bool fits = steps_.longest - steps_.shortest <= 1.01 * quantum + 2 * noise_ &&
                      grid_.by_row.rms_residual() <= most_rounding_rms * quantum;
    if (!fits || 1.5 * quantum < grid_.median_step) return fits;
    return duration() >= fewest_ticks * quantum &&
           (grid_.repeats > 0 || static_cast<double>(grid_.odd_steps) >= fewest_ticks);
  }

  /// Whether the times are those of a steady sampler, as a clock with slow ticks would show them.
  bool keeps_to_line() const {
    return duration() >= fewest_ticks * grid_.tick &&
           grid_.by_row.rms_residual() <= most_uneven_tick_rms * grid_.tick;
  }
  bool has_many(std::size_t repeats) const {
    return static_cast<double>(repeats) > most_repeating_share * static_cast<double>(steps_.rows);
  }
  /// Samples that share a time cannot have been taken at it, so their clock is slower than they are.
  bool is_coarse() const { return has_many(grid_.equal_times) && keeps_to_line(); }
  bool keeps_to(double rate) const {
    return !is_regular() &&
           std::abs(rate * fitted_step() * clock_.seconds - 1) <= most_rate_error + grid_.tick / duration();
  }

  /// Whether a steady sampler that lost a few samples would give these times.
  bool is_regular() const {
    const auto rows = static_cast<double>(steps_.rows);
    return static_cast<double>(grid_.odd_steps) <= most_odd_share * (rows - 1) && !has_many(grid_.repeats) &&
           grid_.last_sample <= most_growth * rows;
  }

  [[noreturn]] void fail_uneven() const {
    const bool has_odd = grid_.odd_steps > 0 && steps_.longest < longest_curved_gap * grid_.median_step;
    // Interpolation would throw away rows that come in bursts, so for those it is the second remedy.
    const bool suggests_rate = !is_regular() && (keeps_to_line() || has_many(grid_.equal_times));
    throw Error(ErrorKind::input, suggests_rate ? codes::uneven_stamps : codes::uneven_time,
                place(has_odd ? grid_.first_odd_at : steps_.longest_at) + ": the time steps by " +
                    in_seconds(has_odd ? grid_.first_odd_step : steps_.longest) + ", against " +
                    in_seconds(steps_.mean()) + " on average",
                facts_at(as_they_are(false).rate));
  }

  Timing as_they_are(bool nearly_even) const {
    // Over many ticks, a fit is surer than any one time.
    const double tick = is_rounded() ? grid_.quantum : grid_.tick;
    const double doubt = 2 * grid_.largest_deviation / duration() *
                         (nearly_even ? 1 : std::min(1.0, fewest_ticks * tick / duration()));
    return {rate_of(fitted_step(), doubt), steps_.rows, std::nullopt, nearly_even};
  }

  Timing with_note(const std::string& cause, bool nearly_even) const {
    const Timing timing = as_they_are(nearly_even);
    listener_.note(cause + ", so its rows are taken as even, at " + rounded(timing.rate, 7) + " Hz");
    return timing;
  }

  /// For jitter and lost samples: the grid that the sampler meant.
  Timing regridded(bool nearly_even) const {
    const bool by_row = nearly_even || grid_.odd_steps == 0;
    const LineFit& fit = by_row ? grid_.by_row : grid_.by_sample;
    const double step = (by_row ? steps_.mean() : grid_.usual_step) + fit.slope();
    const double origin = steps_.first + std::remainder(fit.intercept(), step);
    const std::uint64_t frames =
        nearly_even ? steps_.rows : static_cast<std::uint64_t>(std::round((steps_.last - origin) / step)) + 1;
    const Timing timing{rate_of(step, 0), frames, grid_with_gaps(origin, step, options_.resample),
                        nearly_even};

    const double lost = by_row ? 0 : grid_.last_sample + 1 - static_cast<double>(steps_.rows);
    const double jitter = fit.rms_residual() / step;
    std::vector<std::string> causes;
    if (jitter > negligible_jitter) causes.push_back("jitter of " + rounded(100 * jitter, 2) + "% of a step");
    if (lost > 0) causes.push_back(counted(static_cast<std::uint64_t>(lost), "lost sample"));
    if (causes.empty()) causes.push_back(counted(grid_.repeats, "repeated time"));
    listener_.note({jitter > negligible_jitter && lost <= 0 ? codes::jittered_time : codes::resampled,
                    "has " + joined(causes, " and ") + ", and was put on an even grid at " +
                        rounded(timing.rate, 7) + " Hz",
                    facts_at(timing.rate)});
    if (grid_.long_gaps > 0) {
      listener_.warn(place(steps_.longest_at) + ": a gap of " + in_seconds(steps_.longest) + ", or " +
                     rounded(std::round(steps_.longest / step)) + " steps" +
                     (grid_.long_gaps > 1 ? ", the longest of " + std::to_string(grid_.long_gaps) : "") +
                     ", was filled with made-up samples");
    }
    return timing;
  }

  /// On the grid that the caller asked for.
  Timing resampled(double step, double rate) const {
    // A last point that falls on the last row, but for rounding, counts.
    const double points = std::floor(duration() / step * (1 + 1e-12) + 1e-6) + 1;
    if (!(points <= most_grid_points)) {
      throw Error(
          ErrorKind::too_large, codes::needs_rate,
          "would take " + rounded(points) + " samples at " + rounded(rate) + " Hz, and needs a lower rate");
    }
    const auto frames = static_cast<std::uint64_t>(points);
    listener_.note(
        "its " + counted(steps_.rows, "row") + " gave " + counted(frames, "sample") + " at " +
        rounded(rate, 7) + " Hz" +
        (2 * frames < steps_.rows ? "; nothing was filtered, so tones above half that rate alias" : ""));
    const auto equal = static_cast<double>(std::ranges::count(steps_.sample, 0.0));
    if (equal > most_odd_share * static_cast<double>(steps_.sample.size())) {
      listener_.warn({codes::resampled, "many of its rows share a time, and only the last of each was used",
                      facts_at(1 / (steps_.mean() * clock_.seconds))});
    }
    return {rate, frames, TimeGrid{steps_.first, step, interpolation_of(options_.resample)}};
  }

  OpenedTable& table_;
  const RowPlan& plan_;
  Clock clock_;
  const ReadOptions& options_;
  Listener listener_;
  StepSurvey steps_;
  GridSurvey grid_;
  double noise_ = 0;
};

/// Each row is one step, so a missing one keeps its place.
Timing timing_at_rate(OpenedTable& table, const RowPlan& plan, double rate, const ReadOptions& options) {
  const StepSurvey steps = survey_rows(table, plan, Listener(options));
  const auto frames = static_cast<std::uint64_t>(steps.last - steps.first) + 1;
  if (frames == steps.rows) return {rate, frames};
  return {rate, frames, grid_with_gaps(steps.first, 1, options.resample)};
}

}  // namespace

Timing find_timing(OpenedTable& table, RowPlan& plan, double rate, const ReadOptions& options) {
  RowPlan first_pass = plan;
  first_pass.skims = table.file.pieces() > most_checked_pieces;
  try {
    if (!plan.clock) return timing_at_rate(table, first_pass, rate, options);
    const Clock clock = settle_date_order(table, first_pass, *plan.clock, Listener(options));
    first_pass.clock = plan.clock = clock;
    return ClockTiming(table, first_pass, clock, options).decide();
  } catch (const Error&) {
    // A cell that was skimmed over may be the first fault.
    for (TableRows rows(table, plan); first_pass.skims && rows.next() != nullptr;) {
    }
    throw;
  }
}

}  // namespace phasor::io
