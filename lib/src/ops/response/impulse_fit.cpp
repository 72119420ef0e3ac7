#include "ops/response/impulse_fit.hpp"

#include <algorithm>
#include <cmath>

#include "core/numeric.hpp"
#include "dsp/quick_length.hpp"
#include "dsp/sums.hpp"
#include "dsp/vector_loops.hpp"

namespace phasor {
namespace {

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
  require_memory(ImpulseFit::bytes_per_sample * static_cast<double>(samples));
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

}  // namespace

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
        noise * std::min(hardest_penalty, square(penalised_below * noise / (power + 1e-30)));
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

const Array<float>& ImpulseFit::outlook() {
  unexplained_ = correlate_error(taps_, true);
  precondition();
  fft_.inverse(bins_, work_);
  for (std::int64_t i = 0; i < span_.size(); ++i) work_[wrapped(span_.begin + i, length_)] += taps_[i];
  return work_;
}

float ImpulseFit::tap(std::int64_t lag) const {
  return lag >= span_.begin && lag < span_.end ? static_cast<float>(scale_ * taps_[lag - span_.begin]) : 0;
}

}  // namespace phasor
