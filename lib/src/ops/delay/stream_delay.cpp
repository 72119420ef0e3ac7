#include <algorithm>
#include <cmath>
#include <optional>

#include "core/visit.hpp"
#include "dsp/interpolator.hpp"
#include "ops/delay/delay_options.hpp"
#include "phasor/delay.hpp"

namespace phasor {
namespace {

/// Delays one channel by `latency` samples and a fraction.
class FractionStage {
 public:
  static constexpr std::size_t memory = sound_kernel.taps - 1;
  static constexpr std::int64_t latency = sound_kernel.taps / 2 - 1;

  explicit FractionStage(double fraction) : shifter_(sound_kernel, fraction), line_(memory) {}

  /// In place, on every stride-th sample.
  void process(double* samples, std::size_t count, std::size_t stride) {
    line_.resize(memory + count);
    moved_.resize(count);
    for (std::size_t i = 0; i < count; ++i) line_[memory + i] = samples[i * stride];
    shifter_.weigh(line_.data(), moved_);
    for (std::size_t i = 0; i < count; ++i) samples[i * stride] = moved_[i];
    line_.erase(line_.begin(), line_.begin() + static_cast<std::ptrdiff_t>(count));
  }

 private:
  Shifter<double> shifter_;
  std::vector<double> line_;
  std::vector<double> moved_;
};

/// A delay as causal stages: every channel is held back by `advance` more, and that many frames are dropped.
struct DelayStages {
  DelayStages(std::size_t channels, const DelayOptions& options) {
    std::vector<std::int64_t> whole;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      double by = options.by[channel % options.by.size()];
      if (const auto frames = options.most_frames;
          frames && shortest_equal_delay(by, *frames, options.tail) != by) {
        by = shortest_equal_delay(by, *frames, options.tail);
        most_frames = *frames;
      }
      whole.push_back(static_cast<std::int64_t>(std::floor(by)));
      fractions.emplace_back();
      // A fraction that is too small to show beside 1 rounds up to it.
      if (const double fraction = by - std::floor(by); fraction == 1) {
        ++whole.back();
      } else if (fraction > 0) {
        fractions.back().emplace(fraction);
        whole.back() -= FractionStage::latency;
        ringing = FractionStage::memory;
      }
      advance = std::max(advance, -whole.back());
    }
    for (const std::int64_t delay : whole) delays.push_back(delay + advance);
  }

  std::vector<std::optional<FractionStage>> fractions;
  std::vector<std::size_t> delays;
  std::int64_t advance = 0;
  std::size_t ringing = 0;
  /// Set if a delay was shortened, which is right only up to this length.
  std::uint64_t most_frames = UINT64_MAX;
};

template <class T>
class TypedStreamDelay final : public StreamDelay {
 public:
  TypedStreamDelay(ElementType type, std::size_t channels, const DelayOptions& options)
      : type_(type),
        options_(options),
        stages_(channels, options),
        line_(stages_.delays),
        to_skip_(stages_.advance),
        advances_(std::ranges::min(options.by) < 0) {}

  void process(const ArrayView& block, const Emit& emit) override {
    if (AnyArray copy; !block.is_contiguous()) return process(contiguous(block, copy), emit);
    if (finished_) throw Error(ErrorKind::usage, "a delay takes no block after it has finished");
    if (block.type != type_) throw Error(ErrorKind::usage, "a delay's blocks must all have one type");
    const std::size_t frames = frames_of(block, line_.channels());
    received_ += frames;
    if (received_ > stages_.most_frames)
      throw Error(ErrorKind::usage, "a delay got more frames than it was promised");
    owed_ += frames;
    if (frames > 0) run(static_cast<const T*>(block.data), frames, emit);
  }

  void finish(const Emit& emit) override {
    if (std::exchange(finished_, true)) return;
    if (options_.tail) owed_ += options_.longest();
    if (!options_.tail && stages_.advance == 0 && stages_.ringing == 0) {
      // Nothing is owed, and the pending samples stay for `state`.
      losses_.at_end = line_.holds_sound();
      return;
    }
    std::uint64_t pending = line_.longest() + stages_.ringing;
    to_skip_ = std::min(to_skip_, pending);  // only silence follows
    constexpr std::size_t samples_per_block = 16384;
    for (pending = std::max(pending, to_skip_ + owed_); pending > 0;) {
      const std::size_t frames = std::min<std::uint64_t>(pending, 1 + samples_per_block / line_.channels());
      run(nullptr, frames, emit);
      pending -= frames;
    }
  }

  std::size_t latency() const override { return stages_.advance; }

  AnyArray state() const override {
    require_state();
    const Array<T> rows = line_.state();
    AnyArray typed(type_, rows.shape());
    std::ranges::copy(rows, reinterpret_cast<T*>(typed.bytes()));
    return typed;
  }

  void restore(const ArrayView& state) override {
    if (AnyArray copy; !state.is_contiguous()) return restore(contiguous(state, copy));
    require_state();
    if (state.type != type_) throw Error(ErrorKind::input, "the state's type is not the samples' type");
    if (state.shape.size() == 2 && state.shape[0] != line_.channels())
      throw Error(ErrorKind::input, "the state does not fit the delay");
    line_.restore({static_cast<const T*>(state.data), state.size()});
  }

  DelayLosses losses() const override { return losses_; }

 private:
  void require_state() const {
    require_state_allowed(options_);
    if (options_.most_frames) throw Error(ErrorKind::usage, "a delay of a known length carries no state");
  }

  /// A null `in` is silence.
  void run(const T* in, std::size_t frames, const Emit& emit) {
    const std::size_t channels = line_.channels();
    const std::size_t size = frames * channels;
    if (block_.size() < size) block_ = Array<T>(Shape{size});
    const std::span<T> out(block_.data(), size);
    in != nullptr ? line_.process({in, size}, out) : line_.drain(out);
    for (std::size_t channel = 0; stages_.ringing > 0 && channel < channels; ++channel) {
      if (auto& fraction = stages_.fractions[channel])
        fraction->process(reinterpret_cast<double*>(out.data()) + channel, frames, channels);
    }

    const std::size_t skipped = std::min<std::uint64_t>(to_skip_, frames);
    const std::size_t given = std::min<std::uint64_t>(owed_, frames - skipped);
    to_skip_ -= skipped;
    owed_ -= given;
    const auto audible = [](std::span<T> part) {
      return std::ranges::any_of(part, [](const T& x) { return x != T{}; });
    };
    losses_.at_start |= advances_ && audible(out.first(skipped * channels));
    losses_.at_end |=
        !options_.tail && options_.longest() > 0 && audible(out.subspan((skipped + given) * channels));
    if (given > 0) emit({out.data() + skipped * channels, type_, {given, channels}});
  }

  ElementType type_;
  DelayOptions options_;
  DelayStages stages_;
  Delay<T> line_;
  Array<T> block_;
  std::uint64_t to_skip_;
  bool advances_;
  std::uint64_t received_ = 0;
  std::uint64_t owed_ = 0;
  bool finished_ = false;
  DelayLosses losses_;
};

}  // namespace

std::unique_ptr<StreamDelay> StreamDelay::create(ElementType type, std::size_t channels,
                                                 const DelayOptions& options) {
  check_delays(options, channels, "channel");
  if (options.interpolates() && type != ElementType::float64)
    throw Error(ErrorKind::usage, "a fractional delay needs float64 blocks");
  return visit_size(type, [&]<class T>(T) -> std::unique_ptr<StreamDelay> {
    return std::make_unique<TypedStreamDelay<T>>(type, channels, options);
  });
}

double StreamDelay::bytes_needed(ElementType type, std::size_t channels, const DelayOptions& options) {
  check_delays(options, channels, "channel");
  return static_cast<double>(std::ranges::max(DelayStages(channels, options).delays)) *
         static_cast<double>(channels * size_of(type));
}

}  // namespace phasor
