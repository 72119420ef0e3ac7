#include "io/table/table_timing.hpp"

#include <algorithm>
#include <cfloat>

#include "core/listener.hpp"
#include "io/table/time_survey.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// In steps. Less jitter than this moves a tone at half the rate by under -70 dB, and interpolation would do
/// more harm.
constexpr double negligible_jitter = 1e-4;
/// Rounding leaves an RMS error of 0.29 quanta.
constexpr double most_rounding_rms = 0.35;
/// Where times are rounded as coarsely as they step, one long step is a lost sample, but this many that keep
/// to a line are rounding. A record must also last this many quanta for its rate to be known to 2%.
constexpr double fewest_coarse_steps = 8;
/// Beyond these shares of odd and of repeating steps, a table is uneven throughout.
constexpr double most_odd_share = 0.15;
constexpr double most_repeating_share = 0.02;
/// Gaps may make a table this many times as long, unless resampling was asked for.
constexpr double most_growth = 5;
constexpr double most_grid_points = 0x1p32;

class TimingJudge {
 public:
  TimingJudge(OpenedTable& table, const RowPlan& plan, const ReadOptions& options)
      : table_(table), plan_(plan), clock_(plan.clock.value_or(Clock{})), options_(options) {
    TableRows rows(table, plan);
    steps_ = survey_steps(rows);
    const double largest = std::max(std::abs(steps_.first), std::abs(steps_.last));
    // Unix times were mostly doubles before they were printed.
    noise_ = DBL_EPSILON * (2 * largest + (clock_.has_stamps ? 0 : static_cast<double>(clock_.origin)));
  }

  Timing judge() {
    require_rising();
    const bool asked = options_.resample >= Resampling::cubic;
    if (asked && options_.rate > 0) return resampled(1 / (options_.rate * clock_.seconds), options_.rate);
    const double mean = steps_.mean();
    if (steps_.longest - steps_.shortest <= std::min(2 * noise_, 0.1 * mean) + 1e-9 * mean)
      return as_they_are(mean, noise_, true);

    TableRows rows(table_, plan_);
    grid_ = survey_grid(rows, steps_, noise_);
    const double step = mean + grid_.by_row.slope();
    const bool nearly_even =
        steps_.shortest > 0.55 * mean && steps_.longest < 1.45 * mean && grid_.largest_deviation <= mean;
    if (nearly_even && grid_.by_row.rms_residual() <= negligible_jitter * step)
      return as_they_are(step, grid_.largest_deviation, true);
    if (!asked && is_rounded()) {
      const Timing timing = as_they_are(step, grid_.largest_deviation, nearly_even);
      Listener(options_).note("its times are rounded to " + in_seconds(grid_.quantum) +
                              ", so its rows are taken as even, at " + rounded(timing.rate, 7) + " Hz");
      return timing;
    }
    if (options_.resample == Resampling::never) {
      if (!nearly_even) fail_uneven();
      return as_they_are(step, grid_.largest_deviation, true);
    }
    if (nearly_even || is_regular()) return smoothed(nearly_even);
    if (!asked) fail_uneven();
    return resampled(grid_.median_step, rate_of(grid_.median_step, 1e-9));
  }

 private:
  double duration() const { return steps_.last - steps_.first; }
  std::string in_seconds(double time) const { return rounded(time * clock_.seconds) + " s"; }
  std::string place(std::size_t row) const {
    return place_of(TableRows(table_, plan_).line_of(row), clock_.column);
  }

  /// A whole rate that the times cannot rule out is the true one.
  double rate_of(double step, double relative_doubt) const {
    const double rate = 1 / (step * clock_.seconds);
    if (!std::isnormal(rate))
      throw Error(ErrorKind::input, codes::needs_rate, "its times give no rate that a number can hold");
    return rate > 0.75 && std::abs(rate - std::round(rate)) <= rate * relative_doubt ? std::round(rate)
                                                                                     : rate;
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

  [[noreturn]] void fail_uneven() const {
    const bool has_odd = grid_.odd_steps > 0 && steps_.longest < longest_quiet_gap * grid_.median_step;
    throw Error(ErrorKind::input, codes::uneven_time,
                place(has_odd ? grid_.first_odd_at : steps_.longest_at) + ": the time steps by " +
                    in_seconds(has_odd ? grid_.first_odd_step : steps_.longest) + ", against " +
                    in_seconds(steps_.mean()) + " on average");
  }

  /// Whether even times would have been printed as these are.
  bool is_rounded() const {
    const double quantum = grid_.quantum;
    const bool fits = steps_.longest - steps_.shortest <= 1.01 * quantum + 2 * noise_ &&
                      grid_.by_row.rms_residual() <= most_rounding_rms * quantum;
    if (!fits || 1.5 * quantum < grid_.median_step) return fits;
    return duration() >= fewest_coarse_steps * quantum &&
           (grid_.repeats > 0 || static_cast<double>(grid_.odd_steps) >= fewest_coarse_steps);
  }

  bool is_regular() const {
    const auto rows = static_cast<double>(steps_.rows);
    return static_cast<double>(grid_.odd_steps) <= most_odd_share * (rows - 1) &&
           static_cast<double>(grid_.repeats) <= most_repeating_share * rows &&
           grid_.last_sample <= most_growth * rows;
  }

  Timing as_they_are(double step, double deviation, bool nearly_even) const {
    // Over many rows, a fit is surer than any one time.
    const double doubt =
        2 * deviation / duration() * (nearly_even ? 1 : std::min(1.0, 8 * grid_.quantum / duration()));
    return {rate_of(step, doubt + 1e-9), steps_.rows, std::nullopt, nearly_even};
  }

  /// For jitter and lost samples: the grid that the sampler meant.
  Timing smoothed(bool nearly_even) const {
    const bool by_row = nearly_even || grid_.odd_steps == 0;
    const LineFit& fit = by_row ? grid_.by_row : grid_.by_sample;
    const double step = (by_row ? steps_.mean() : grid_.usual_step) + fit.slope();
    const double origin = steps_.first + std::remainder(fit.intercept(), step);
    const std::uint64_t frames =
        nearly_even ? steps_.rows : static_cast<std::uint64_t>(std::round((steps_.last - origin) / step)) + 1;
    const Resampling method = std::max(options_.resample, Resampling::cubic);
    const Timing timing{
        rate_of(step, 1e-9), frames,
        TimeGrid{origin, step, method, repeating_step * step, (longest_quiet_gap + 0.5) * step}, nearly_even};

    const double lost = by_row ? 0 : grid_.last_sample + 1 - static_cast<double>(steps_.rows);
    const double jitter = fit.rms_residual() / step;
    std::vector<std::string> causes;
    if (jitter > negligible_jitter) causes.push_back("jitter of " + rounded(100 * jitter, 2) + "% of a step");
    if (lost > 0) causes.push_back(counted(static_cast<std::uint64_t>(lost), "lost sample"));
    if (causes.empty()) causes.push_back(counted(grid_.repeats, "repeated time"));
    Listener(options_).note({codes::resampled, "has " + joined(causes, " and ") +
                                                   ", and was put on an even grid at " +
                                                   rounded(timing.rate, 7) + " Hz"});
    if (grid_.long_gaps > 0) {
      Listener(options_).warn(
          place(steps_.longest_at) + ": a gap of " + in_seconds(steps_.longest) + ", or " +
          rounded(std::round(steps_.longest / step)) + " steps" +
          (grid_.long_gaps > 1 ? ", the longest of " + std::to_string(grid_.long_gaps) : "") +
          ", was filled with made-up samples");
    }
    return timing;
  }

  Timing resampled(double step, double rate) const {
    const double points = std::floor(duration() / step * (1 + 1e-12) + 1e-6) + 1;
    if (!(points <= most_grid_points)) {
      throw Error(
          ErrorKind::too_large, codes::needs_rate,
          "would take " + rounded(points) + " samples at " + rounded(rate) + " Hz, and needs a lower rate");
    }
    const auto frames = static_cast<std::uint64_t>(points);
    Listener(options_).note(
        "its " + counted(steps_.rows, "row") + " gave " + counted(frames, "sample") + " at " +
        rounded(rate, 7) + " Hz" +
        (2 * frames < steps_.rows ? "; nothing was filtered, so tones above half that rate alias" : ""));
    return {rate, frames, TimeGrid{steps_.first, step, options_.resample}};
  }

  OpenedTable& table_;
  const RowPlan& plan_;
  Clock clock_;
  const ReadOptions& options_;
  StepSurvey steps_;
  GridSurvey grid_;
  double noise_ = 0;
};

}  // namespace

Timing find_timing(OpenedTable& table, const RowPlan& plan, const ReadOptions& options) {
  return TimingJudge(table, plan, options).judge();
}

}  // namespace phasor::io
