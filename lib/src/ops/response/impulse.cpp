#include "ops/response/impulse.hpp"

#include <algorithm>
#include <cmath>

#include "core/numeric.hpp"
#include "ops/response/impulse_fit.hpp"

// The taps around the strongest one are fitted first. What they leave unexplained is far quieter than b, so
// it shows more of the tail, which the next fit takes in.
namespace phasor {
namespace {

constexpr int most_impulse_rounds = 12;
/// A fit has settled when it leaves this much of what the last one left.
constexpr double settled_share = 0.8;
/// Levels are measured over runs of this many taps.
constexpr std::int64_t impulse_run = 512;
/// The noise is the median of so many runs before the response, where only a sweep's harmonics lie.
constexpr std::int64_t noise_runs = 128;
constexpr std::int64_t quiet_runs = 4;
/// Gaussian noise of any colour has no tap this many deviations high.
constexpr double echo_deviations = 7;
/// A run with less than this times the noise's power has sunk into it.
constexpr double sunk_power = 1.3;
/// The rounding of floats, relative to the strongest tap.
constexpr double rounding_deviation = 1e-6;
/// Seen through a narrow band, a peak at time 0 can show a few taps early.
constexpr std::int64_t early_peak = 4;
/// This share of b's energy is missed if it is left out.
constexpr double missed_share = 0.02;

/// A guess at the taps of every lag.
class TapOutlook {
 public:
  explicit TapOutlook(const Array<float>& taps) : taps_(taps) {}

  double at(std::int64_t lag) const { return taps_[wrapped(lag, taps_.size())]; }

  double energy(TapSpan span) const {
    double sum = 0;
    for (std::int64_t lag = span.begin; lag < span.end; ++lag) sum += square(at(lag));
    return sum;
  }

  std::int64_t strongest(TapSpan span) const {
    std::int64_t best = span.begin;
    for (std::int64_t lag = span.begin; lag < span.end; ++lag) {
      if (std::abs(at(lag)) > std::abs(at(best))) best = lag;
    }
    return best;
  }

  /// `core`, widened within `limits` until the taps have sunk into the noise. `fitted` is the last such span.
  TapSpan above_noise(TapSpan core, TapSpan fitted, TapSpan limits) const {
    const auto power_from = [&](std::int64_t lag) { return energy({lag, lag + impulse_run}) / impulse_run; };
    std::vector<double> before;
    const std::int64_t runs = std::clamp<std::int64_t>(std::ssize(taps_) / 8 / impulse_run, 1, noise_runs);
    for (std::int64_t run = 1; run <= runs; ++run)
      before.push_back(power_from(fitted.begin - run * impulse_run));
    const double noise = std::max(percentile(before, 0.5), square(rounding_deviation * at(strongest(core))));

    // What is not fitted yet shows again wherever a resembles itself. So once there is a new tap to fit, a
    // quiet stretch ends the search.
    TapSpan span = core;
    for (std::int64_t lag = core.end; lag < limits.end; ++lag) {
      if (square(at(lag)) > square(echo_deviations) * noise) span.end = lag + 1;
      if (span.end > fitted.end && lag > span.end + quiet_runs * impulse_run) break;
    }
    while (span.end < limits.end && power_from(span.end) > sunk_power * noise) span.end += impulse_run;
    while (span.begin > limits.begin && power_from(span.begin - impulse_run) > sunk_power * noise)
      span.begin -= impulse_run;
    // A last run holds the faint end of what the search for single taps found.
    return {std::max(span.begin, limits.begin), std::min(span.end + impulse_run, limits.end)};
  }

 private:
  const Array<float>& taps_;
};

bool is_silence(std::span<const float> sound) {
  return std::ranges::all_of(sound, [](float sample) { return sample == 0; });
}

}  // namespace

Impulse fit_impulse(Engine& engine, std::span<const float> a, std::span<const float> b, std::int64_t latency,
                    std::size_t frame) {
  const auto least = static_cast<std::int64_t>(frame);
  // The end of a that b has no time to answer would only skew a's spectrum.
  a = a.first(std::min(std::ssize(a), std::ssize(b) - latency + least));
  if (is_silence(a) || is_silence(b))
    return {Array<float>({std::max<std::int64_t>(latency, 0) + frame + 1}, 0)};
  ImpulseFit fitter(engine, a, b, frame);
  const std::int64_t period = fitter.period(least + 2 * impulse_run);
  const TapOutlook outlook(fitter.outlook());
  TapSpan limits{1 - std::ssize(a), std::ssize(b)};
  const std::int64_t peak = outlook.strongest(limits);
  const std::int64_t arrival = std::abs(peak - latency) <= least ? std::min(peak, latency) : peak;
  const TapSpan core{std::max(limits.begin, arrival - 2 * impulse_run),
                     std::min(limits.end, peak + least + early_peak)};
  // If a repeats, the response shows again a period later.
  limits.end = std::clamp(core.begin + period, core.end, limits.end);

  TapSpan span = core;
  for (int round = 1;; ++round) {
    const double earlier = round == 1 ? HUGE_VAL : fitter.unexplained();
    fitter.fit(span);
    fitter.outlook();
    const bool has_settled = fitter.unexplained() > settled_share * earlier;
    const TapSpan next = outlook.above_noise(core, span, limits);
    const bool grows = next.end > span.end + 2 * impulse_run || next.begin < span.begin - 2 * impulse_run;
    if (round == most_impulse_rounds || (has_settled && !grows)) {
      span.end = std::min(span.end, next.end);
      break;
    }
    span = next;
  }

  const bool is_causal = peak > -early_peak;
  Impulse impulse{{}, is_causal ? 0 : span.begin};
  if (span.begin < impulse.start) {
    // A sweep's band limit rings before time 0, but taps from 0 on can do the same within the band.
    const double unexplained = fitter.unexplained();
    fitter.fit({0, std::max<std::int64_t>(span.end, 1)});
    fitter.outlook();
    impulse.is_cut_at_start = fitter.unexplained() > unexplained + missed_share;
  }
  const std::int64_t end = std::max(span.end, std::max(peak, is_causal ? latency : peak) + least + 1);
  impulse.taps = Array<float>({static_cast<std::size_t>(end - impulse.start)});
  for (std::int64_t lag = impulse.start; lag < end; ++lag)
    impulse.taps[lag - impulse.start] = fitter.tap(lag);
  return impulse;
}

}  // namespace phasor
