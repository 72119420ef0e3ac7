#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "phasor/array.hpp"
#include "phasor/error.hpp"
#include "phasor/stream.hpp"

namespace phasor {

/// TFLite Micro's Delay as a stream: whole samples, bit for bit, with one delay for each channel. Blocks hold
/// interleaved frames and may have any length. Nothing is allocated after construction.
template <class T>
class Delay {
 public:
  explicit Delay(std::vector<std::size_t> delays)
      : delays_(std::move(delays)),
        longest_(delays_.empty() ? 0 : *std::ranges::max_element(delays_)),
        history_({longest_, delays_.size()}, T{}) {
    if (delays_.empty()) throw Error(ErrorKind::usage, "a delay needs at least one channel");
  }

  std::size_t channels() const { return delays_.size(); }
  /// The frames that `drain` has to give before nothing is pending.
  std::size_t longest() const { return longest_; }

  /// `in` and `out` have the same size, a whole number of frames, and do not overlap.
  void process(std::span<const T> in, std::span<T> out) {
    if (in.size() != out.size()) throw Error(ErrorKind::usage, "a delay's input and output differ in size");
    advance(in.data(), out);
  }

  /// As `process` with silence coming in.
  void drain(std::span<T> out) { advance(nullptr, out); }

  /// Whether draining would give anything but silence.
  bool holds_sound() const {
    for (std::size_t channel = 0; channel < channels(); ++channel) {
      for (std::size_t age = longest_ - delays_[channel]; age < longest_; ++age) {
        if (history_.row((oldest_ + age) % longest_)[channel] != T{}) return true;
      }
    }
    return false;
  }

  void reset() { std::ranges::fill(history_, T{}); }

  /// The last longest() samples of each channel, oldest first: [channels, longest].
  Array<T> state() const {
    Array<T> rows({channels(), longest_});
    for (std::size_t i = 0; i < rows.size(); ++i)
      rows[i] = history_.row((oldest_ + i % longest_) % longest_)[i / longest_];
    return rows;
  }

  void restore(std::span<const T> state) {
    if (state.size() != history_.size()) throw Error(ErrorKind::input, "the state does not fit the delay");
    oldest_ = 0;
    for (std::size_t i = 0; i < state.size(); ++i) history_.row(i % longest_)[i / longest_] = state[i];
  }

 private:
  void advance(const T* in, std::span<T> out) {
    const std::size_t stride = channels();
    if (out.size() % stride != 0) throw Error(ErrorKind::usage, "a delay's block ends inside a frame");
    const std::size_t frames = out.size() / stride;
    // Equal delays move whole frames; otherwise each channel moves alone.
    const bool equal = std::ranges::all_of(delays_, [&](std::size_t delay) { return delay == longest_; });
    const std::size_t width = equal ? stride : 1;
    for (std::size_t channel = 0; channel < stride && frames > 0; channel += width) {
      const std::size_t held = std::min(delays_[channel], frames);
      around_ring(longest_ - delays_[channel], held, [&](T* ring, std::size_t done, std::size_t count) {
        copy_frames(ring + channel, &out[done * stride + channel], count, width);
      });
      if (held < frames)
        copy_frames(in != nullptr ? in + channel : nullptr, &out[held * stride + channel], frames - held,
                    width);
    }
    const std::size_t kept = std::min(longest_, frames);
    around_ring(0, kept, [&](T* ring, std::size_t done, std::size_t count) {
      copy_frames(in != nullptr ? in + (frames - kept + done) * stride : nullptr, ring, count, stride);
    });
    if (kept > 0) oldest_ = (oldest_ + kept) % longest_;
  }

  /// Visits `count` frames of the history, from `age` after the oldest, in one or two contiguous runs.
  template <class Visit>
  void around_ring(std::size_t age, std::size_t count, const Visit& visit) {
    if (count == 0) return;
    const std::size_t start = (oldest_ + age) % longest_;
    const std::size_t first = std::min(count, longest_ - start);
    visit(history_.row(start), 0, first);
    if (first < count) visit(history_.data(), first, count - first);
  }

  /// Moves one channel, or all of them. A null source is silence.
  void copy_frames(const T* from, T* to, std::size_t frames, std::size_t width) const {
    const std::size_t stride = channels();
    if (width == stride) {
      from != nullptr ? std::copy_n(from, frames * stride, to) : std::fill_n(to, frames * stride, T{});
      return;
    }
    for (std::size_t i = 0; i < frames * stride; i += stride) to[i] = from != nullptr ? from[i] : T{};
  }

  std::vector<std::size_t> delays_;
  std::size_t longest_;
  Array<T> history_;
  std::size_t oldest_ = 0;
};

struct DelayOptions {
  /// In samples: one for all channels, or one each. Negative advances; a fraction interpolates.
  std::vector<double> by = {0};
  /// Lengthens the output by the longest delay.
  bool tail = false;
};

/// Whether samples other than zero were pushed out.
struct DelayLosses {
  bool at_start = false;
  bool at_end = false;
};

/// Any delay on a stream, with no added latency: the output lines up with the input. Fractional delays need
/// float64 blocks, and are within -100 dB up to 0.45 of the sample rate.
class StreamDelay : public StreamProcessor {
 public:
  static std::unique_ptr<StreamDelay> create(ElementType type, std::size_t channels,
                                             const DelayOptions& options);

  /// As in Delay; only for whole delays that are not negative.
  virtual AnyArray state() const = 0;
  virtual void restore(const ArrayView& state) = 0;
  /// Complete after `finish`.
  virtual DelayLosses losses() const = 0;
};

struct Delayed {
  AnyArray values;
  DelayLosses losses;
};

/// Delays the last axis; several delays go to the entries of the first axis. The type stays, except that a
/// fractional delay gives float64 or complex128. `state`, of shape [..., longest delay] and the input's type,
/// supplies the samples that come in first, and receives those still pending.
Delayed delay(const ArrayView& input, const DelayOptions& options, AnyArray* state = nullptr);

}  // namespace phasor
