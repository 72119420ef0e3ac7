#include "ops/spectrum/level_meter.hpp"

#include "core/numeric.hpp"
#include "core/thread_pool.hpp"
#include "dsp/sums.hpp"
#include "dsp/wide_vectors.hpp"
#include "phasor/stream.hpp"

namespace phasor {

LevelMeter::LevelMeter(Engine& engine, const SignalFormat& format, const StatsOptions& options)
    : pool_(engine.pool()),
      format_(format),
      detrend_(options.detrend),
      census_(engine, format, options),
      trends_(detrend_ == Detrend::none ? 0 : format.channels) {}

void LevelMeter::add(const ArrayView& block) {
  census_.add(block);
  if (trends_.empty()) return;
  const std::size_t channels = format_.channels;
  const std::size_t size = frames_of(block, channels);
  if (size == 0) return;
  for (std::size_t channel = 0; channel < channels && samples_ == 0; ++channel)
    block.read(channel, 1, &trends_[channel].first);
  constexpr std::size_t values_in_cache = 4096;
  const std::size_t step = divide_up(values_in_cache, channels);
  std::vector<TrendSums> parts(divide_up(size, step) * channels);
  pool_.for_ranges(size, step, [&](std::size_t begin, std::size_t end) {
    const std::size_t count = end - begin;
    Array<double> values({count * (channels + 1)});
    block.read(begin * channels, count * channels, values.data());
    for (std::size_t channel = 0; channel < channels; ++channel) {
      TrendSums& sums = parts[begin / step * channels + channel];
      with_wide_vectors([&, run = &values[count * channels], frames = &values[channel],
                         first = trends_[channel].first] {
        for (std::size_t i = 0; i < count; ++i) run[i] = frames[i * channels] - first;
        const auto at = [run](std::size_t i) { return run[i]; };
        sums.sum = sum_in_lanes(count, at);
        sums.squares = sum_in_lanes(count, [run](std::size_t i) { return square(run[i]); });
        sums.moment = sums.sum * static_cast<double>(samples_ + begin) +
                      sum_in_lanes(count, [run](std::size_t i) { return run[i] * static_cast<int>(i); });
        sums.lowest = combined_in_lanes(count, 0.0, at, [](double a, double b) { return a < b ? a : b; });
        sums.highest = combined_in_lanes(count, 0.0, at, [](double a, double b) { return a > b ? a : b; });
      });
    }
  });
  for (std::size_t i = 0; i < parts.size(); ++i) {
    TrendSums& sums = trends_[i % channels];
    sums = {sums.first,
            sums.sum + parts[i].sum,
            sums.squares + parts[i].squares,
            sums.moment + parts[i].moment,
            std::min(sums.lowest, parts[i].lowest),
            std::max(sums.highest, parts[i].highest)};
  }
  samples_ += size;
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
