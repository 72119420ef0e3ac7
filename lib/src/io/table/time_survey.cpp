#include "io/table/time_survey.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <numeric>
#include <span>

#include "core/numeric.hpp"

namespace phasor::io {
namespace {

constexpr std::size_t most_sampled_steps = 1 << 16;
/// The steps at each end that show how times were rounded. The ends differ if a number of digits was kept.
constexpr std::size_t rounding_sample = 64;
/// How fast the expected time of the next sample follows the times. At 1, jitter of a quarter of a step could
/// pass for a lost sample; near 0, a drifting clock would.
constexpr double tracking_gain = 0.25;

bool is_odd_step(double step, double median) { return !(step > 0.5 * median && step < 1.5 * median); }

/// The largest power of ten, or a minute, that divides every step; 0 if none stands out from the noise.
double quantum_of(std::span<const double> steps, double noise) {
  const double shortest = std::ranges::min(steps);
  const auto divides = [&](double quantum) {
    return std::ranges::all_of(
        steps, [&](double step) { return std::abs(std::remainder(step, quantum)) <= 2 * noise; });
  };
  if (shortest == 60 && divides(60)) return 60;
  const auto highest = static_cast<int>(std::floor(std::log10(shortest + 2 * noise)));
  for (int power = highest; power > highest - 8 && std::pow(10.0, power) > 8 * noise; --power) {
    if (divides(std::pow(10.0, power))) return std::pow(10.0, power);
  }
  return 0;
}

/// Finds what times were rounded to, in decimal or as floats.
class RoundingDetector {
 public:
  void add(double time, double step) {
    if (step <= 0) return;
    if (seen_ < rounding_sample) early_[seen_] = step;
    late_[seen_++ % rounding_sample] = step;
    // Printed with nine digits or more, a float comes back far closer to itself than to its neighbours.
    all_floats_ = all_floats_ && std::abs(time) < FLT_MAX &&
                  std::abs(time - static_cast<float>(time)) <= 0.2 * FLT_EPSILON * std::abs(time);
  }

  double quantum(double largest_time, double noise) const {
    const std::size_t count = std::min(seen_, rounding_sample);
    const double in_binary = all_floats_ && count == rounding_sample
                                 ? FLT_EPSILON * std::exp2(std::floor(std::log2(largest_time)))
                                 : 0;
    return std::max(
        {quantum_of({early_.data(), count}, noise), quantum_of({late_.data(), count}, noise), in_binary});
  }

 private:
  std::array<double, rounding_sample> early_{};
  std::array<double, rounding_sample> late_{};
  std::size_t seen_ = 0;
  bool all_floats_ = true;
};

void find_usual_step(std::vector<double> steps, double mean, GridSurvey& grid) {
  std::erase(steps, 0.0);
  grid.median_step = steps.empty() ? mean : percentile(steps, 0.5);
  std::erase_if(steps, [&](double step) { return is_odd_step(step, grid.median_step); });
  grid.usual_step =
      steps.empty() ? grid.median_step
                    : std::accumulate(steps.begin(), steps.end(), 0.0) / static_cast<double>(steps.size());
}

}  // namespace

void LineFit::add(double x, double y) {
  const double share = 1 / ++count_;
  const double dx = x - mean_x_;
  const double dy = y - mean_y_;
  mean_x_ += dx * share;
  mean_y_ += dy * share;
  xx_ += dx * (x - mean_x_);
  xy_ += dx * (y - mean_y_);
  yy_ += dy * (y - mean_y_);
}

double LineFit::rms_residual() const { return std::sqrt(std::max(yy_ - slope() * xy_, 0.0) / count_); }

StepSurvey survey_steps(TableRows& rows) {
  StepSurvey survey;
  // The stride triples as the sample fills. Being odd, it does not keep time with a square wave.
  std::size_t stride = 1;
  std::size_t next_sampled = 1;
  while (const ParsedRows* block = rows.next()) {
    if (survey.rows == 0) survey.first = survey.last = block->times[0];
    for (std::size_t i = 0; i < block->count; ++i, ++survey.rows) {
      const double step = block->times[i] - std::exchange(survey.last, block->times[i]);
      if (survey.rows == 0) continue;
      if (step < survey.shortest)
        std::tie(survey.shortest, survey.shortest_at) = std::pair(step, survey.rows);
      if (step > survey.longest) std::tie(survey.longest, survey.longest_at) = std::pair(step, survey.rows);
      if (survey.rows != next_sampled) continue;
      survey.sample.push_back(step);
      if (survey.sample.size() == 3 * most_sampled_steps / 2) {
        for (std::size_t kept = 0; kept < most_sampled_steps / 2; ++kept)
          survey.sample[kept] = survey.sample[3 * kept];
        survey.sample.resize(most_sampled_steps / 2);
        stride *= 3;
      }
      next_sampled += stride;
    }
  }
  return survey;
}

GridSurvey survey_grid(TableRows& rows, const StepSurvey& steps, double noise) {
  GridSurvey grid;
  const double mean = steps.mean();
  find_usual_step(steps.sample, mean, grid);
  RoundingDetector rounding;
  std::size_t row = 0;
  double previous = steps.first;
  double tracked = steps.first;
  while (const ParsedRows* block = rows.next()) {
    for (std::size_t i = 0; i < block->count; ++i, ++row) {
      const double time = block->times[i];
      const double step = time - std::exchange(previous, time);
      const double deviation = time - steps.first - mean * static_cast<double>(row);
      grid.largest_deviation = std::max(grid.largest_deviation, std::abs(deviation));
      grid.by_row.add(static_cast<double>(row), deviation);
      rounding.add(time, step);
      grid.tick += step * (step / (steps.last - steps.first));
      if (row > 0) {
        if (is_odd_step(step, grid.median_step) && grid.odd_steps++ == 0)
          std::tie(grid.first_odd_at, grid.first_odd_step) = std::pair(row, step);
        grid.long_gaps += step > (longest_curved_gap + 0.5) * grid.usual_step ? 1 : 0;
        if (step < repeating_step * grid.usual_step) {
          ++grid.repeats;
          grid.equal_times += step == 0 ? 1 : 0;
          continue;
        }
        const double samples = std::max(1.0, std::round((time - tracked) / grid.usual_step));
        grid.last_sample += samples;
        tracked += samples * grid.usual_step;
        tracked += tracking_gain * (time - tracked);
      }
      grid.by_sample.add(grid.last_sample, time - steps.first - grid.usual_step * grid.last_sample);
    }
  }
  grid.quantum = rounding.quantum(std::max(std::abs(steps.first), std::abs(steps.last)), noise);
  return grid;
}

}  // namespace phasor::io
