#include "ops/spectrum/power_sums.hpp"

#include <array>

namespace phasor {

namespace {

template <class T>
void accumulate_power(T& total, T power, bool holds_max) {
  total = holds_max ? std::max(total, power) : total + power;
}

}  // namespace

PowerSums::PowerSums(Engine& engine, const SignalFormat& format, const FrameOptions& options, bool holds_max)
    : signals_(format.signals()),
      holds_max_(holds_max),
      transform_(engine, format, options, [this](const Tile& tile) { add(tile); }),
      sums_(transform_.lanes() * signals_),
      step_sums_(sums_.size()) {}

double PowerSums::bytes_for(const Engine& engine, const SignalFormat& format, const FrameOptions& options,
                            std::uint64_t samples) {
  const FrameLayout layout(format, options);
  const std::size_t tiles = divide_up(options.framing.count(samples), layout.frames_per_tile);
  const std::size_t sums = tiles > 0 ? (std::min(layout.lanes, tiles) + 1) * format.signals() : 0;
  return FrameTransform::bytes_for(engine, format, options, samples) +
         static_cast<double>(sums) * static_cast<double>(layout.bins) * sizeof(double);
}

void PowerSums::add(const Tile& tile) {
  Array<double>& sums = sums_[tile.lane * signals_ + tile.first_channel];
  if (sums.size() == 0) sums = Array<double>({tile.bins}, 0);
  // A tile's few frames are summed in single precision, which is twice as quick.
  std::array<float, 1024> partial;
  const double gain = square(tile.gain());
  step_sums_[tile.lane * signals_ + tile.first_channel] +=
      gain * tile.step_power * static_cast<double>(tile.frames);
  for (std::size_t first = 0; first < tile.bins; first += partial.size()) {
    const std::size_t count = std::min(partial.size(), tile.bins - first);
    std::fill_n(partial.begin(), count, 0.0F);
    for (std::size_t frame = 0; frame < tile.frames; ++frame) {
      tile.with_bins(frame, 0, [&, holds_max = holds_max_](const auto* bins) {
        for (std::size_t i = 0; i < count; ++i)
          accumulate_power(partial[i], static_cast<float>(power_of(bins[first + i])), holds_max);
      });
    }
    with_wide_vectors([&, gain, holds_max = holds_max_, out = sums.data() + first] {
      for (std::size_t i = 0; i < count; ++i) accumulate_power(out[i], gain * partial[i], holds_max);
    });
  }
}

Array<double> PowerSums::take() {
  Array<double> total({signals_, transform_.bins()}, 0);
  for (std::size_t index = 0; index < sums_.size(); ++index) {
    const Array<double> lane = std::exchange(sums_[index], {});
    double* row = total.row(index % signals_);
    for (std::size_t bin = 0; bin < lane.size(); ++bin) accumulate_power(row[bin], lane[bin], holds_max_);
  }
  return total;
}

void PowerSums::merge(Array<double>& total, const Array<double>& more) const {
  if (total.size() == 0) total = Array<double>(more.shape(), 0);
  for (std::size_t i = 0; i < more.size(); ++i) accumulate_power(total[i], more[i], holds_max_);
}

double PowerSums::step_power(std::size_t signal) const {
  double sum = 0;
  for (std::size_t index = signal; index < step_sums_.size(); index += signals_) sum += step_sums_[index];
  return sum / static_cast<double>(transform_.frames());
}

Array<double> clip_power(Engine& engine, SignalFormat format, const Array<double>& clip,
                         FrameOptions options) {
  options.framing = {clip.shape()[0], clip.shape()[0], true};
  format.fits_single = !options.is_precise;
  PowerSums sums(engine, format, options);
  sums.transform().add(clip);
  sums.transform().finish();
  return sums.take();
}

double clip_power_bytes(const Engine& engine, const SignalFormat& format, std::size_t samples,
                        FrameOptions options) {
  if (samples == 0) return 0;
  options.framing = {samples, samples, true};
  SignalFormat kept = format;
  kept.fits_single = format.fits_single && !options.is_precise;
  return static_cast<double>(samples) * static_cast<double>(format.channels) * sizeof(double) +
         PowerSums::bytes_for(engine, kept, options, samples);
}

void add_scaled(Array<double>& sums, const Array<double>& values, double factor) {
  if (sums.size() == 0) sums = Array<double>(values.shape(), 0);
  for (std::size_t i = 0; i < values.size(); ++i) sums[i] += factor * values[i];
}

}  // namespace phasor
