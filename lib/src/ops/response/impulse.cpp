#include "ops/response/impulse.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "core/numeric.hpp"
#include "dsp/fft_sizes.hpp"
#include "dsp/sums.hpp"
#include "dsp/vector_loops.hpp"
#include "phasor/fft.hpp"

// The taps around the strongest one are fitted first. What they leave unexplained is far quieter than b, so
// it shows more of the tail, which the next fit takes in.
namespace phasor {
namespace {

/// The lags from `begin` up to `end`.
struct TapSpan {
  std::int64_t begin;
  std::int64_t end;

  std::int64_t size() const { return end - begin; }
};

/// Finds taps h for which a * h is nearest to b, by least squares over the samples that b has. Unlike a
/// division of spectra, that is right even where b was cut off while it still rang. Bands in which a is too
/// weak for the noise are held down, as in Kirkeby and Nelson, "Digital filter design for inversion problems
/// in sound reproduction", 1999.
class ImpulseFit {
 public:
  /// Neither signal is silent. a's spectrum counts as smooth over the bins of a transform of `frame`.
  ImpulseFit(Engine& engine, std::span<const float> a, std::span<const float> b, std::size_t frame);

  /// The first lag from `least` on at which a nearly repeats itself, or else one longer than any.
  std::int64_t period(std::int64_t least);
  /// Fits the taps in `span`, starting from the last fit, and makes the others 0.
  void fit(TapSpan span);
  /// The taps at all lags, with a rough guess at what the fit has left unexplained. Negative lags are at the
  /// end.
  const Array<float>& estimate_all_taps();

  float tap(std::int64_t lag) const;
  /// The share of b's energy that the fit does not explain.
  double unexplained() const { return unexplained_; }

 private:
  void choose_weights(std::size_t taps);
  /// `work_` becomes b less a * taps, or without `from_b` its part that comes from the taps; then the
  /// correlation of that with a, less the penalty, is left in `bins_`.
  double correlate_error(std::span<const float> taps, bool from_b);
  void precondition();
  void spread(std::span<const float> taps);
  void gather(std::span<float> taps);

  std::size_t length_;
  std::size_t band_;
  RealFft<float> fft_;
  /// Both signals are scaled to an energy of 1, and this undoes it.
  double scale_ = 1;
  Array<float> b_;
  Array<Complex> a_bins_;
  /// For each band of bins.
  std::vector<float> power_;
  std::vector<float> penalty_;
  std::vector<float> inverse_power_;
  Array<float> work_;
  Array<Complex> bins_;
  Array<Complex> tap_bins_;
  TapSpan span_{0, 0};
  Array<float> taps_;
  double unexplained_ = 1;
  bool has_fit_ = false;
};

/// Before the first fit, the noise is taken to be 20 dB down.
constexpr double assumed_unexplained = 0.01;
/// Powers are relative to a's mean. Below this one lies the rounding of floats.
constexpr double faintest_power = 1e-7;
/// A band is held down once its signal is less than this many times its noise, and at most this hard.
constexpr double penalised_below = 5;
constexpr double hardest_penalty = 100;
/// Boosting weaker bands than this would slow the solver more than it helps them.
constexpr double faintest_boosted_power = 1e-4;
/// The fit ends when a step gains less than this share of the error that noise leaves in the taps, or of b.
constexpr double negligible_share_of_noise = 0.003;
constexpr double negligible_share_of_b = 1e-13;
constexpr int most_solver_steps = 25;
/// So many bins tell a band's power to about 1 dB.
constexpr std::size_t fewest_band_bins = 32;

std::size_t affordable_length(std::size_t samples) {
  require_memory(impulse_bytes_per_sample * static_cast<double>(samples));
  return quick_length(samples);
}

double dot_product(std::span<const float> x, std::span<const float> y) {
  return sum_in_lanes(x.size(), [&](std::size_t i) { return double{x[i]} * y[i]; });
}

/// Calls use(bin, weight), with weights on straight lines between those of the bands.
template <class Use>
void for_each_weight(const std::vector<float>& bands, std::size_t band, std::size_t bins, const Use& use) {
  for (std::size_t i = 0, first = 0; first < bins; ++i) {
    const std::size_t count = std::min(i == 0 ? band / 2 : band, bins - first);
    const float from = bands[i == 0 ? 0 : i - 1];
    const float step = (bands[std::min(i, bands.size() - 1)] - from) / static_cast<float>(band);
    for (int k = 0; k < static_cast<int>(count); ++k) use(first + k, from + step * static_cast<float>(k));
    first += count;
  }
}

ImpulseFit::ImpulseFit(Engine& engine, std::span<const float> a, std::span<const float> b, std::size_t frame)
    : length_(affordable_length(a.size() + b.size())),
      band_(std::max(fewest_band_bins, length_ / frame)),
      fft_(engine, {length_}),
      b_({b.size()}),
      a_bins_({fft_.bin_count()}),
      work_({length_}, 0),
      bins_({fft_.bin_count()}),
      tap_bins_({fft_.bin_count()}) {
  const double size_a = std::sqrt(dot_product(a, a));
  const double size_b = std::sqrt(dot_product(b, b));
  scale_ = size_b / size_a;
  for (std::size_t i = 0; i < a.size(); ++i) work_[i] = static_cast<float>(a[i] / size_a);
  for (std::size_t i = 0; i < b.size(); ++i) b_[i] = static_cast<float>(b[i] / size_b);
  fft_.forward(work_, a_bins_);
  for (std::size_t first = 0; first < a_bins_.size(); first += band_) {
    const std::size_t count = std::min(band_, a_bins_.size() - first);
    const auto sum = sum_in_lanes(count, [&](std::size_t k) { return power_of(a_bins_[first + k]); });
    power_.push_back(static_cast<float>(sum / static_cast<double>(count)));
  }
  choose_weights(std::min(frame, b.size()));
}

void ImpulseFit::choose_weights(std::size_t taps) {
  // The power of a at which a band's taps would be half signal and half noise.
  const double noise =
      std::max(faintest_power, (has_fit_ ? unexplained_ : assumed_unexplained) * static_cast<double>(taps) /
                                   static_cast<double>(b_.size()));
  penalty_.clear();
  inverse_power_.clear();
  for (const float power : power_) {
    const double penalty =
        noise * std::min(hardest_penalty,
                         square(penalised_below * noise / (power + std::numeric_limits<float>::min())));
    penalty_.push_back(static_cast<float>(penalty));
    inverse_power_.push_back(static_cast<float>(1 / (power + penalty + faintest_boosted_power)));
  }
}

void ImpulseFit::spread(std::span<const float> taps) {
  std::ranges::fill(work_, 0.0F);
  for (std::int64_t i = 0; i < std::ssize(taps); ++i) work_[wrapped(span_.begin + i, length_)] = taps[i];
}

void ImpulseFit::gather(std::span<float> taps) {
  fft_.inverse(bins_, work_);
  for (std::int64_t i = 0; i < std::ssize(taps); ++i) taps[i] = work_[wrapped(span_.begin + i, length_)];
}

double ImpulseFit::correlate_error(std::span<const float> taps, bool from_b) {
  spread(taps);
  fft_.forward(work_, tap_bins_);
  std::ranges::copy(tap_bins_, bins_.begin());
  multiply_bins(bins_, a_bins_.data());
  fft_.inverse(bins_, work_, -1 / static_cast<float>(length_));
  for (std::size_t i = 0; from_b && i < b_.size(); ++i) work_[i] += b_[i];
  std::fill(work_.data() + b_.size(), work_.end(), 0.0F);
  const std::span error(work_.data(), b_.size());
  const double energy = from_b ? dot_product(error, error) : 0;
  fft_.forward(work_, bins_);
  for_each_weight(penalty_, band_, bins_.size(), [&](std::size_t k, float penalty) {
    bins_[k] = times(std::conj(a_bins_[k]), bins_[k]) - penalty * tap_bins_[k];
  });
  return energy;
}

void ImpulseFit::precondition() {
  for_each_weight(inverse_power_, band_, bins_.size(),
                  [&](std::size_t k, float weight) { bins_[k] *= weight; });
}

std::int64_t ImpulseFit::period(std::int64_t least) {
  constexpr float repeating = 0.3F;  // a signal that comes twice has 0.5
  for (std::size_t k = 0; k < bins_.size(); ++k) bins_[k] = power_of(a_bins_[k]);
  precondition();
  fft_.inverse(bins_, work_);
  for (std::size_t lag = least; lag < length_ / 2; ++lag) {
    if (std::abs(work_[lag]) > repeating * work_[0]) return static_cast<std::int64_t>(lag);
  }
  return static_cast<std::int64_t>(2 * length_);
}

// Conjugate gradients on the normal equations (Hestenes and Stiefel, 1952), preconditioned by a's spectrum.
void ImpulseFit::fit(TapSpan span) {
  const auto count = static_cast<std::size_t>(span.size());
  Array<float> taps({count}, 0);
  for (std::int64_t lag = std::max(span.begin, span_.begin); lag < std::min(span.end, span_.end); ++lag)
    taps[lag - span.begin] = taps_[lag - span_.begin];
  taps_ = std::move(taps);
  span_ = span;
  choose_weights(count);

  Array<float> gradient({count});
  Array<float> direction({count}, 0);
  Array<float> change({count});
  double left = correlate_error(taps_, true);
  gather(gradient);
  double slope = 0;
  for (int step = 0; step < most_solver_steps; ++step) {
    spread(gradient);
    fft_.forward(work_, bins_);
    precondition();
    gather(change);
    const double earlier = std::exchange(slope, dot_product(gradient, change));
    const auto carried = static_cast<float>(step == 0 ? 0 : slope / earlier);
    for (std::size_t i = 0; i < count; ++i) direction[i] = change[i] + carried * direction[i];
    correlate_error(direction, false);
    gather(change);
    const double curvature = -dot_product(direction, change);
    if (!(slope > 0 && curvature > 0)) break;
    const double distance = slope / curvature;
    for (std::size_t i = 0; i < count; ++i) {
      taps_[i] += static_cast<float>(distance * direction[i]);
      gradient[i] += static_cast<float>(distance * change[i]);
    }
    left -= distance * slope;
    const double noise_in_taps = left * static_cast<double>(count) / static_cast<double>(b_.size());
    if (distance * slope < std::max(negligible_share_of_noise * noise_in_taps, negligible_share_of_b)) break;
  }
  has_fit_ = true;
}

const Array<float>& ImpulseFit::estimate_all_taps() {
  unexplained_ = correlate_error(taps_, true);
  precondition();
  fft_.inverse(bins_, work_);
  for (std::int64_t i = 0; i < span_.size(); ++i) work_[wrapped(span_.begin + i, length_)] += taps_[i];
  return work_;
}

float ImpulseFit::tap(std::int64_t lag) const {
  return lag >= span_.begin && lag < span_.end ? static_cast<float>(scale_ * taps_[lag - span_.begin]) : 0;
}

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

/// A rough estimate of the taps at every lag, which shows how far the response reaches.
class RoughResponse {
 public:
  explicit RoughResponse(const Array<float>& taps) : taps_(taps) {}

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
  a = a.first(std::min<std::int64_t>(std::ssize(a), std::ssize(b) - latency + least));
  if (is_silence(a) || is_silence(b))
    return {Array<float>({std::max<std::int64_t>(latency, 0) + frame + 1}, 0)};
  ImpulseFit fitter(engine, a, b, frame);
  const std::int64_t period = fitter.period(least + 2 * impulse_run);
  const RoughResponse rough(fitter.estimate_all_taps());
  TapSpan limits{1 - std::ssize(a), std::ssize(b)};
  const std::int64_t peak = rough.strongest(limits);
  const std::int64_t arrival = std::abs(peak - latency) <= least ? std::min(peak, latency) : peak;
  const TapSpan core{std::max(limits.begin, arrival - 2 * impulse_run),
                     std::min(limits.end, peak + least + early_peak)};
  // If a repeats, the response shows again a period later.
  limits.end = std::clamp(core.begin + period, core.end, limits.end);

  TapSpan span = core;
  for (int round = 1;; ++round) {
    const double earlier = round == 1 ? HUGE_VAL : fitter.unexplained();
    fitter.fit(span);
    fitter.estimate_all_taps();
    const bool has_settled = fitter.unexplained() > settled_share * earlier;
    const TapSpan next = rough.above_noise(core, span, limits);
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
    fitter.estimate_all_taps();
    impulse.is_cut_at_start = fitter.unexplained() > unexplained + missed_share;
  }
  const std::int64_t end = std::max(span.end, std::max(peak, is_causal ? latency : peak) + least + 1);
  impulse.taps = Array<float>({static_cast<std::size_t>(end - impulse.start)});
  for (std::int64_t lag = impulse.start; lag < end; ++lag)
    impulse.taps[lag - impulse.start] = fitter.tap(lag);
  return impulse;
}

}  // namespace phasor
