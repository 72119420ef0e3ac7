#include <cmath>
#include <optional>

#include "core/visit.hpp"
#include "dsp/fractional_delay.hpp"
#include "phasor/delay.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// A delay as causal stages: every channel is held back by `advance` more, and that many frames are dropped.
struct Stages {
  Stages(std::size_t channels, const DelayOptions& options) {
    if (options.by.size() != 1 && options.by.size() != channels) {
      throw Error(ErrorKind::input, "has " + counted(channels, "channel") + " but " +
                                        counted(options.by.size(), "delay") +
                                        " were given; give one, or one for each channel");
    }
    std::vector<std::int64_t> whole;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const double by = options.by[channel % options.by.size()];
      if (!(std::abs(by) < 0x1p53))
        throw Error(ErrorKind::usage, "a delay of " + rounded(by) + " samples is out of range");
      whole.push_back(static_cast<std::int64_t>(std::floor(by)));
      fractions.emplace_back();
      if (by != std::floor(by)) {
        fractions.back().emplace(by - std::floor(by));
        whole.back() -= FractionalDelay::latency;
        ringing = FractionalDelay::taps;
      }
      advance = std::max(advance, -whole.back());
      longest = std::max(longest, static_cast<std::int64_t>(std::ceil(by)));
      advances = advances || by < 0;
    }
    for (const std::int64_t delay : whole) delays.push_back(delay + advance);
  }

  std::vector<std::optional<FractionalDelay>> fractions;
  std::vector<std::size_t> delays;
  std::int64_t advance = 0;
  std::int64_t longest = 0;
  std::size_t ringing = 0;
  bool advances = false;
};

template <class T>
class TypedStreamDelay final : public StreamDelay {
 public:
  TypedStreamDelay(ElementType type, Stages stages, bool tail)
      : type_(type),
        stages_(std::move(stages)),
        tail_(tail),
        line_(stages_.delays),
        to_skip_(stages_.advance) {}

  void process(const ArrayView& block, const Emit& emit) override {
    if (block.type != type_) throw Error(ErrorKind::usage, "a delay's blocks must all have one type");
    const std::size_t frames = block.size() / line_.channels();
    owed_ += frames;
    run(static_cast<const T*>(block.data), frames, emit);
  }

  void finish(const Emit& emit) override {
    if (tail_) owed_ += stages_.longest;
    if (!tail_ && is_causal()) {
      // Nothing is owed, and the pending samples stay for `state`.
      losses_.at_end = line_.holds_sound();
      return;
    }
    std::uint64_t pending = line_.longest() + stages_.ringing;
    to_skip_ = std::min(to_skip_, pending);  // only silence follows
    for (pending = std::max(pending, to_skip_ + owed_); pending > 0;) {
      const std::size_t frames = std::min<std::uint64_t>(pending, 1 + 16384 / line_.channels());
      run(nullptr, frames, emit);
      pending -= frames;
    }
  }

  AnyArray state() const override {
    const Array<T> rows = line_.state();
    AnyArray typed(type_, rows.shape());
    std::ranges::copy(rows, reinterpret_cast<T*>(typed.bytes()));
    return typed;
  }

  void restore(const ArrayView& state) override {
    if (!is_causal()) {
      throw Error(ErrorKind::usage, "a negative or fractional delay cannot carry state");
    }
    if (state.type != type_) throw Error(ErrorKind::input, "the state's type is not the samples' type");
    line_.restore({static_cast<const T*>(state.data), state.size()});
  }

  DelayLosses losses() const override { return losses_; }

 private:
  bool is_causal() const { return stages_.advance == 0 && stages_.ringing == 0; }

  /// A null `in` is silence.
  void run(const T* in, std::size_t frames, const Emit& emit) {
    const std::size_t channels = line_.channels();
    const std::size_t size = frames * channels;
    if (block_.size() < size) block_ = Array<T>(Shape{size});
    const std::span<T> out(block_.data(), size);
    in != nullptr ? line_.process({in, size}, out) : line_.drain(out);
    for (std::size_t channel = 0; stages_.ringing > 0 && channel < channels; ++channel) {
      if (auto& fraction = stages_.fractions[channel]) {
        fraction->process(reinterpret_cast<double*>(out.data()) + channel, frames, channels);
      }
    }

    const std::size_t skipped = std::min<std::uint64_t>(to_skip_, frames);
    const std::size_t given = std::min<std::uint64_t>(owed_, frames - skipped);
    to_skip_ -= skipped;
    owed_ -= given;
    const auto audible = [](std::span<T> part) {
      return std::ranges::any_of(part, [](const T& x) { return x != T{}; });
    };
    losses_.at_start |= stages_.advances && audible(out.first(skipped * channels));
    losses_.at_end |= !tail_ && stages_.longest > 0 && audible(out.subspan((skipped + given) * channels));
    if (given > 0) emit({out.data() + skipped * channels, type_, {given, channels}});
  }

  ElementType type_;
  Stages stages_;
  bool tail_;
  Delay<T> line_;
  Array<T> block_;
  std::uint64_t to_skip_;
  std::uint64_t owed_ = 0;
  DelayLosses losses_;
};

}  // namespace

std::unique_ptr<StreamDelay> StreamDelay::create(ElementType type, std::size_t channels,
                                                 const DelayOptions& options) {
  Stages stages(channels, options);
  if (stages.ringing > 0 && type != ElementType::float64) {
    throw Error(ErrorKind::usage, "a fractional delay needs float64 blocks");
  }
  return visit_size(type, [&]<class T>(T) -> std::unique_ptr<StreamDelay> {
    return std::make_unique<TypedStreamDelay<T>>(type, std::move(stages), options.tail);
  });
}

}  // namespace phasor
