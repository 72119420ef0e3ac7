#include <algorithm>
#include <bit>
#include <cmath>

#include "core/faintness.hpp"
#include "core/numeric.hpp"
#include "dsp/frame_transform.hpp"
#include "ops/filter/zero_phase_filter.hpp"

namespace phasor {
namespace {

/// Transforms span at most a second, so that a live stream flows. That holds for a file too, which then gives
/// the same bytes as a pipe.
ConvolverOptions pacing_for(double rate, bool live) {
  constexpr double shortest = 256;
  ConvolverOptions options{.live = live};
  options.longest_transform = std::bit_floor(
      static_cast<std::size_t>(std::clamp(rate, shortest, static_cast<double>(options.longest_transform))));
  return options;
}

bool has_kernel(const AudioFilterOptions& options) {
  return options.kernel.data != nullptr || !options.kernel.shape.empty();
}

/// Checks the blocks, and sends them through the zero-phase filter and then the kernel.
class AudioFilter final : public StreamProcessor {
 public:
  AudioFilter(Engine& engine, std::size_t channels, double rate, const AudioFilterOptions& options)
      : channels_(channels) {
    if (channels == 0) throw Error(ErrorKind::usage, "a filter needs at least one channel");
    FilterDesign design(options, rate);
    ConvolverOptions pacing = pacing_for(rate, options.live);
    if (!(options.full_scale > 0)) throw Error(ErrorKind::usage, "full scale must be above 0");
    pacing.gain = static_cast<float>(1 / options.full_scale);
    if (options.expected_frames)
      require_memory(bytes_needed(engine, options, {channels, rate}, options.expected_frames));
    if (!design.is_empty() || !has_kernel(options)) {
      zero_phase_.emplace(engine, channels, std::move(design), pacing);
      pacing.gain = 1;
    }
    if (has_kernel(options)) {
      require_finite(options.kernel);
      pacing.tail = options.added_frames();
      convolver_.emplace(engine, channels, options.kernel, pacing);
    }
  }

  void process(const ArrayView& block, const Emit& emit) override {
    if (AnyArray copy; !block.is_contiguous()) return process(contiguous(block, copy), emit);
    if (finished_) throw Error(ErrorKind::usage, "a filter takes no block after it has finished");
    const std::size_t frames = frames_of(block, channels_);
    // A piece is still in the cache when it has been checked.
    constexpr std::size_t samples_per_piece = 1 << 16;
    const std::size_t step = divide_up(samples_per_piece, channels_);
    for (std::size_t first = 0; first < frames; first += step) {
      const ArrayView piece = checked(frames_in(block, channels_, first, std::min(step, frames - first)));
      received_ += piece.shape[0];
      zero_phase_ ? zero_phase_->process(piece, then_kernel(emit)) : then_kernel(emit)(piece);
    }
  }

  void finish(const Emit& emit) override {
    if (std::exchange(finished_, true)) return;
    faintness_.require_above(Faintness::least_in_single);
    if (zero_phase_) zero_phase_->finish(then_kernel(emit));
    if (convolver_) convolver_->finish(emit);
  }

  std::size_t latency() const override {
    return (zero_phase_ ? zero_phase_->latency() : 0) + (convolver_ ? convolver_->latency() : 0);
  }

 private:
  Emit then_kernel(const Emit& emit) {
    return [this, &emit](const ArrayView& block) {
      convolver_ ? convolver_->process(block, emit) : emit(block);
    };
  }

  /// The block as integers, which need no check, or as float32.
  ArrayView checked(const ArrayView& block) {
    if (is_integer(block.type)) return block;
    const std::size_t size = block.size();
    const float* samples = block.as<float>();
    if (samples == nullptr) {
      faintness_.add(block);
      narrowed_.resize(size);
      block.read(0, size, narrowed_.data());
      samples = narrowed_.data();
    }
    require_within(std::span(samples, size), largest_float_sample, received_, channels_);
    return {samples, ElementType::float32, block.shape};
  }

  std::size_t channels_;
  std::optional<ZeroPhaseFilter> zero_phase_;
  std::optional<Convolver> convolver_;
  std::vector<float> narrowed_;
  Faintness faintness_;
  std::uint64_t received_ = 0;
  bool finished_ = false;
};

}  // namespace

std::size_t AudioFilterOptions::added_frames() const {
  return tail && kernel.size() > 0 && !kernel.shape.empty() ? kernel.shape.back() - 1 : 0;
}

double bytes_needed(const Engine& engine, const AudioFilterOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames) {
  require_valid(format);
  const FilterDesign design(options, format.rate);
  const ConvolverOptions pacing = pacing_for(format.rate, options.live);
  // The latest block is held beside what the filters keep.
  constexpr std::size_t block_frames = 1 << 15;
  auto bytes = static_cast<double>(block_frames * format.channels * sizeof(float));
  if (!design.is_empty() || !has_kernel(options))
    bytes +=
        ZeroPhaseFilter::bytes_for(engine, format.channels, design, pacing, frames.value_or(long_stream));
  if (options.kernel.size() == 0) return bytes;
  const std::size_t taps = options.kernel.shape.empty() ? 1 : options.kernel.shape.back();
  return bytes + ConvolverLayout(engine, format.channels, taps, pacing).bytes(options.kernel.size() / taps);
}

std::unique_ptr<StreamProcessor> make_audio_filter(Engine& engine, std::size_t channels, double rate,
                                                   const AudioFilterOptions& options) {
  return std::make_unique<AudioFilter>(engine, channels, rate, options);
}

Array<float> filter_audio(Engine& engine, const ArrayView& signal, double rate, AudioFilterOptions options) {
  require_samples(signal);
  const std::size_t channels = signal.shape.size() == 2 ? signal.shape[0] : 1;
  const std::size_t frames = signal.size() / channels;
  Array<float> filtered(signal.shape.size() == 2 ? Shape{channels, frames + options.added_frames()}
                                                 : Shape{frames + options.added_frames()});
  const AnyArray block = interleaved(signal);
  options.expected_frames = frames;
  AudioFilter filter(engine, channels, rate, options);
  std::size_t done = 0;
  const StreamProcessor::Emit collect = [&](const ArrayView& out) {
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const float* from = out.as<float>() + channel;
      for (std::size_t i = 0; i < out.shape[0]; ++i) filtered.row(channel)[done + i] = from[i * channels];
    }
    done += out.shape[0];
  };
  filter.process(block, collect);
  filter.finish(collect);
  return filtered;
}

}  // namespace phasor
