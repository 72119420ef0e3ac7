#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "phasor/array.hpp"
#include "phasor/error.hpp"

namespace phasor {

/// TFLite Micro's Delay as a stream: whole samples, bit for bit, with one delay for each channel. Blocks hold
/// interleaved frames and may have any length. Nothing is allocated after construction.
template <class T>
class Delay {
 public:
  /// The state reaches back `kept` frames, if that is more than the longest delay.
  explicit Delay(std::vector<std::size_t> delays, std::size_t kept = 0)
      : delays_(std::move(delays)),
        longest_(longest_of(delays_, kept)),
        ring_({longest_ + frames_per_pass(), channels()}) {
    reset();
  }

  std::size_t channels() const { return delays_.size(); }
  /// The frames that `drain` has to give before nothing is pending.
  std::size_t longest() const { return longest_; }
  /// Every frame in gives a frame out at once, so the delay itself is all there is.
  static constexpr std::size_t latency() { return 0; }

  /// `in` and `out` have the same size, a whole number of frames. They are the same span, or do not overlap.
  void process(std::span<const T> in, std::span<T> out) {
    require_matching(in, out);
    advance(in.data(), out);
  }

  /// As `process`, for blocks with a row for each channel, as TFLite Micro has them: [channels, frames].
  void process_rows(std::span<const T> in, std::span<T> out) {
    require_matching(in, out);
    const std::size_t length = frames_in(out);
    for (std::size_t done = 0; done < length;) {
      const std::size_t frames = std::min({length - done, frames_per_pass(), capacity() - next_});
      for (std::size_t channel = 0; channel < channels(); ++channel) {
        const std::size_t first = channel * length + done;
        for (std::size_t i = 0; i < frames; ++i) ring_.row(next_ + i)[channel] = in[first + i];
        for (std::size_t i = 0, place = place_of(delays_[channel]); i < frames; ++i) {
          out[first + i] = ring_.row(place)[channel];
          if (++place == capacity()) place = 0;
        }
      }
      next_ = (next_ + frames) % capacity();
      done += frames;
    }
  }

  /// As `process` with silence coming in.
  void drain(std::span<T> out) { advance(nullptr, out); }

  /// Whether draining would give anything but silence.
  bool holds_sound() const {
    for (std::size_t channel = 0; channel < channels(); ++channel) {
      for (std::size_t age = 1; age <= delays_[channel]; ++age) {
        if (ring_.row(place_of(age))[channel] != T{}) return true;
      }
    }
    return false;
  }

  void reset() {
    std::fill_n(ring_.data(), longest_ * channels(), T{});
    next_ = longest_;
  }

  /// The last longest() samples of each channel, oldest first: [channels, longest].
  Array<T> state() const {
    Array<T> rows({channels(), longest_});
    for (std::size_t channel = 0; channel < channels(); ++channel) {
      for (std::size_t i = 0; i < longest_; ++i)
        rows.row(channel)[i] = ring_.row(place_of(longest_ - i))[channel];
    }
    return rows;
  }

  void restore(std::span<const T> state) {
    if (state.size() != longest_ * channels())
      throw Error(ErrorKind::input, "the state does not fit the delay");
    for (std::size_t channel = 0; channel < channels(); ++channel) {
      for (std::size_t i = 0; i < longest_; ++i) ring_.row(i)[channel] = state[channel * longest_ + i];
    }
    next_ = longest_;
  }

 private:
  static std::size_t longest_of(const std::vector<std::size_t>& delays, std::size_t kept) {
    if (delays.empty()) throw Error(ErrorKind::usage, "a delay needs at least one channel");
    return checked_size({std::max(kept, std::ranges::max(delays))});
  }

  static void require_matching(std::span<const T> in, std::span<T> out) {
    if (in.size() != out.size()) throw Error(ErrorKind::usage, "a delay's input and output differ in size");
    const std::less<const T*> before;
    if (in.data() != out.data() && before(in.data(), out.data() + out.size()) &&
        before(out.data(), in.data() + in.size())) {
      throw Error(ErrorKind::usage, "a delay's input and output overlap in part");
    }
  }

  std::size_t frames_in(std::span<T> block) const {
    if (block.size() % channels() != 0) throw Error(ErrorKind::usage, "a delay's block ends inside a frame");
    return block.size() / channels();
  }

  /// A pass of 8 KiB is still in the nearest cache when it is read back.
  std::size_t frames_per_pass() const { return 1 + 8191 / (channels() * sizeof(T)); }
  std::size_t capacity() const { return ring_.shape()[0]; }
  /// Where the frame lies that came in `age` frames before the next one.
  std::size_t place_of(std::size_t age) const {
    return next_ >= age ? next_ - age : next_ + capacity() - age;
  }

  /// Each pass enters the ring before its output is read, which lets `out` be `in`. A null `in` is silence.
  void advance(const T* in, std::span<T> out) {
    const std::size_t stride = channels();
    const std::size_t size = frames_in(out) * stride;
    const bool equal = std::ranges::all_of(delays_, [&](std::size_t delay) { return delay == delays_[0]; });
    for (std::size_t done = 0; done < size;) {
      const std::size_t frames = std::min({(size - done) / stride, frames_per_pass(), capacity() - next_});
      in != nullptr ? std::copy_n(in + done, frames * stride, ring_.row(next_))
                    : std::fill_n(ring_.row(next_), frames * stride, T{});
      for (std::size_t channel = 0; channel < (equal ? 1 : stride); ++channel) {
        const std::size_t start = place_of(delays_[channel]);
        const std::size_t unwrapped = std::min(frames, capacity() - start);
        T* to = out.data() + done + channel;
        copy_frames(ring_.row(start) + channel, to, unwrapped, equal);
        if (unwrapped < frames)
          copy_frames(&ring_[channel], to + unwrapped * stride, frames - unwrapped, equal);
      }
      next_ = (next_ + frames) % capacity();
      done += frames * stride;
    }
  }

  /// Moves whole frames, or one channel of them.
  void copy_frames(const T* from, T* to, std::size_t frames, bool whole) const {
    const std::size_t stride = channels();
    if (whole) std::copy_n(from, frames * stride, to);
    for (std::size_t i = 0; !whole && i < frames * stride; i += stride) to[i] = from[i];
  }

  std::vector<std::size_t> delays_;
  std::size_t longest_;
  Array<T> ring_;
  std::size_t next_ = 0;
};

}  // namespace phasor
