#include "ops/spectrum/level_meter.hpp"

#include "core/numeric.hpp"
#include "phasor/stream.hpp"

namespace phasor {

LevelMeter::LevelMeter(Engine& engine, const SignalFormat& format, const StatsOptions& options)
    : format_(format),
      detrend_(options.detrend),
      census_(engine, format, options),
      trends_(detrend_ == Detrend::none ? 0 : format.channels) {}

void LevelMeter::add(const ArrayView& block) {
  census_.add(block);
  if (trends_.empty()) return;
  const std::size_t channels = format_.channels;
  const std::size_t size = frames_of(block, channels);
  constexpr std::size_t values_in_cache = 2048;
  const std::size_t step = divide_up(values_in_cache, channels);
  std::vector<double> values(step * channels);
  for (std::size_t done = 0; done < size; done += step) {
    const std::size_t count = std::min(step, size - done);
    block.read(done * channels, count * channels, values.data());
    for (std::size_t channel = 0; channel < channels; ++channel) {
      TrendSums sums = samples_ > 0 ? trends_[channel] : TrendSums{values[channel]};
      auto position = static_cast<double>(samples_);
      for (std::size_t i = 0; i < count; ++i, ++position) {
        const double value = values[i * channels + channel] - sums.first;
        sums.sum += value;
        sums.squares += square(value);
        sums.moment += value * position;
        sums.lowest = std::min(sums.lowest, value);
        sums.highest = std::max(sums.highest, value);
      }
      trends_[channel] = sums;
    }
    samples_ += count;
  }
}

std::vector<ChannelStats> LevelMeter::finish() {
  std::vector<ChannelStats> stats = census_.finish();
  const auto count = static_cast<double>(samples_);
  for (std::size_t channel = 0; channel < trends_.size() && samples_ > 0; ++channel) {
    const TrendSums& sums = trends_[channel];
    const double mean = sums.sum / count;
    double squares = sums.squares - mean * sums.sum;
    if (detrend_ == Detrend::linear && samples_ > 1)
      squares -= square(sums.moment - sums.sum * (count - 1) / 2) / (count * (square(count) - 1) / 12);
    stats[channel].power = 2 * std::max(0.0, squares) / count / square(format_.full_scale);
    stats[channel].peak = std::max(sums.highest - mean, mean - sums.lowest) / std::abs(format_.full_scale);
  }
  return stats;
}

}  // namespace phasor
