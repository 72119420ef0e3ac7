#include <numeric>

#include "core/numeric.hpp"
#include "dsp/frame_transform.hpp"
#include "dsp/sums.hpp"
#include "ops/spectrum/level_meter.hpp"
#include "phasor/fft.hpp"
#include "phasor/rfft2d.hpp"
#include "phasor/stream.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// From this length on, an interval is measured as a whole recording is. A shorter one gets no bandwidth and
/// no hum.
constexpr double long_interval_s = 10;
/// A short interval is held whole, which bounds it at the rates of radios.
constexpr double most_held_samples = 1 << 22;

bool is_long_interval(double seconds, double rate) {
  return seconds >= long_interval_s || seconds * rate > most_held_samples;
}

/// Weights a short stretch on its own. Followed by its mirror image, the stretch has no jump to splatter, and
/// every sample counts alike.
class StretchWeighting {
 public:
  StretchWeighting(Engine& engine, const SignalFormat& format, Weighting weighting, std::size_t samples)
      : length_(fast_length(samples)),
        channels_(format.channels),
        fft_(engine, {2 * length_}, channels_),
        bins_({channels_, fft_.bin_count()}) {
    const Axis hertz = Sampling{format.rate}.half_spectrum(2 * length_);
    for (std::size_t bin = 0; bin < hertz.count; ++bin)
      gains_.push_back(static_cast<float>(weighting_gain(weighting, hertz.at(static_cast<double>(bin)))));
  }

  bool suits(std::size_t samples) const { return fast_length(samples) == length_; }

  /// Turns each channel's power about its mean into the weighted one. T is the buffer's type.
  template <class T>
  void apply(std::span<const T> frames, double full_scale, std::vector<ChannelStats>& stats) {
    const std::size_t count = frames.size() / channels_;
    std::vector<double> variances(channels_);
    fft_.forward(
        [&](std::size_t channel, float* row) {
          const double mean = stats[channel].mean * full_scale;
          const double unit = stats[channel].peak > 0 ? stats[channel].peak : 1;
          const double scale = 1 / (unit * full_scale);
          for (std::size_t i = 0; i < count; ++i)
            row[i] = static_cast<float>((frames[i * channels_ + channel] - mean) * scale);
          variances[channel] = square(unit) *
                               sum_in_lanes(count, [row](std::size_t i) { return square(row[i]); }) /
                               static_cast<double>(count);
          for (std::size_t i = count; i < length_; ++i)
            row[i] = row[mirrored(static_cast<std::ptrdiff_t>(i), count)];
          std::reverse_copy(row, row + length_, row + length_);
        },
        bins_);
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      const Complex* bins = bins_.row(channel);
      const double all = sum_in_lanes(gains_.size(), [bins](std::size_t bin) { return power_of(bins[bin]); });
      const double weighted =
          sum_in_lanes(gains_.size(), [&](std::size_t bin) { return gains_[bin] * power_of(bins[bin]); });
      stats[channel].power = all > 0 ? 2 * variances[channel] * weighted / all : 0;
    }
  }

 private:
  std::size_t length_;
  std::size_t channels_;
  RealFft<float> fft_;
  Array<Complex> bins_;
  std::vector<float> gains_;
};

ElementType held_type(const SignalFormat& format) {
  return format.fits_single ? ElementType::float32 : ElementType::float64;
}

}  // namespace

struct IntervalMeter::State {
  Engine& engine;
  SignalFormat format;
  IntervalOptions options;
  /// For weighting a short interval.
  StreamBuffer held{held_type(format), format.channels};
  std::optional<StretchWeighting> weighting = {};
  /// While an interval is open, one of the two is set.
  std::optional<StatsMeter> long_meter = {};
  std::optional<LevelMeter> short_meter = {};
  std::uint64_t intervals = 0;
  std::uint64_t samples = 0;
  std::vector<IntervalStats> ended = {};

  /// Each is rounded on its own, so that they do not drift.
  std::uint64_t start_of(std::uint64_t interval) const {
    return std::llround(std::min(0x1p62, static_cast<double>(interval) * options.seconds * format.rate));
  }

  void add(const ArrayView& frames) {
    if (is_long_interval(options.seconds, format.rate)) {
      (long_meter ? *long_meter : long_meter.emplace(engine, format, options.stats)).add(frames);
    } else {
      (short_meter ? *short_meter : short_meter.emplace(engine, format, options.stats)).add(frames);
      if (options.stats.weighting != Weighting::none) held.append(frames, 0, frames.shape[0]);
    }
    samples += frames.shape[0];
  }

  void weigh(std::vector<ChannelStats>& stats) {
    if (!weighting || !weighting->suits(held.size()))
      weighting.emplace(engine, format, options.stats.weighting, held.size());
    format.fits_single ? weighting->apply(held.from<float>(held.start()), format.full_scale, stats)
                       : weighting->apply(held.from<double>(held.start()), format.full_scale, stats);
    held.drop_before(held.end());
  }

  void end_interval() {
    std::vector<ChannelStats> stats;
    if (long_meter) stats = long_meter->finish();
    if (short_meter) {
      stats = short_meter->finish();
      for (ChannelStats& channel : stats) channel.bandwidth_hz = channel.hum_hz = NAN;
      if (held.size() > 0) weigh(stats);
    }
    long_meter.reset();
    short_meter.reset();
    if (!stats.empty())
      ended.push_back(
          {static_cast<double>(format.first_sample + start_of(intervals++)) / format.rate, std::move(stats)});
  }
};

IntervalMeter::IntervalMeter(Engine& engine, const SignalFormat& format, const IntervalOptions& options) {
  require_valid(format);
  if (!(round_to_places(options.seconds * format.rate, 6) >= 1)) {
    throw Error(ErrorKind::input,
                "has less than one sample in " + rounded(options.seconds) + " s; give a longer interval");
  }
  state_.reset(new State{engine, as_real(format), options});
}

IntervalMeter::~IntervalMeter() = default;

std::vector<IntervalStats> IntervalMeter::add(const ArrayView& block) {
  State& state = *state_;
  const std::size_t channels = state.format.channels;
  AnyArray copy;
  const std::byte* frames = contiguous(block, copy).bytes();
  for (std::size_t left = frames_of(block, channels); left > 0;) {
    const std::uint64_t end = state.start_of(state.intervals + 1);
    const std::size_t count = std::min<std::uint64_t>(left, end - state.samples);
    state.add({frames, block.type, {count, channels}});
    if (state.samples == end) state.end_interval();
    frames += count * channels * size_of(block.type);
    left -= count;
  }
  return std::exchange(state.ended, {});
}

std::vector<IntervalStats> IntervalMeter::finish() {
  state_->end_interval();
  return std::exchange(state_->ended, {});
}

double bytes_needed(const Engine& engine, const IntervalOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames) {
  const auto samples = static_cast<std::uint64_t>(std::clamp(
      std::ceil(options.seconds * format.rate), 1.0, static_cast<double>(frames.value_or(long_stream)) + 1));
  if (is_long_interval(options.seconds, format.rate))
    return bytes_needed(engine, options.stats, format, samples);
  // For each sample: the held one, a bin, and a share of the plan's tables and scratch.
  const double weighing =
      StreamBuffer::headroom * static_cast<double>(size_of(held_type(format))) + 4 * sizeof(Complex);
  return SampleCensus::bytes_for(format, samples) +
         (options.stats.weighting != Weighting::none
              ? weighing * static_cast<double>(samples * format.channels)
              : 0);
}

}  // namespace phasor
