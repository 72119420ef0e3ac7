#pragma once

#include <cstdint>
#include <span>

#include "phasor/array.hpp"

namespace phasor {

/// The latest frames of an interleaved stream, in one piece. Positions count from the start of the stream.
/// Each frame is moved only a few times, however the stream is appended and dropped.
class StreamBuffer {
 public:
  /// The most that it allocates, over what it holds.
  static constexpr double headroom = 1.5;

  /// `type` is int16, float32 or float64.
  StreamBuffer(ElementType type, std::size_t channels) : channels_(channels), storage_(type, {0}) {}

  ElementType type() const { return storage_.type(); }
  std::uint64_t start() const { return start_; }
  std::uint64_t end() const { return end_; }
  /// The frames that are held.
  std::size_t size() const { return end_ > start_ ? end_ - start_ : 0; }

  /// The values from `position` to the end. T is the buffer's type. Any change makes them invalid.
  template <class T>
  std::span<const T> from(std::uint64_t position) const {
    return {reinterpret_cast<const T*>(storage_.bytes()) + (dropped_ + position - start_) * channels_,
            static_cast<std::size_t>(end_ - position) * channels_};
  }
  /// [size, channels].
  ArrayView held() const {
    return {storage_.bytes() + dropped_ * frame_bytes(), type(), {size(), channels_}};
  }

  /// Converts `count` frames of `block` from `first` on. Returns how many of them, the last ones, are held.
  std::size_t append(const ArrayView& block, std::size_t first, std::size_t count);
  /// Room for so many more frames, which the caller fills. Nothing ahead has been dropped.
  template <class T>
  std::span<T> extend(std::size_t frames) {
    return {reinterpret_cast<T*>(make_room(frames)), frames * channels_};
  }
  /// Forgets the frames before `position`, which may lie ahead.
  void drop_before(std::uint64_t position);
  /// Changes to `wider`, if that is a larger type.
  void widen(ElementType wider);

 private:
  std::size_t frame_bytes() const { return channels_ * size_of(type()); }
  std::byte* make_room(std::size_t frames);
  void move_to_front();

  std::size_t channels_;
  AnyArray storage_;
  /// The frames at the front of the storage that are no longer held.
  std::size_t dropped_ = 0;
  std::uint64_t start_ = 0;
  std::uint64_t end_ = 0;
};

/// Far above any audio, and low enough for its square, and the sums of a long transform, to fit a float.
inline constexpr double largest_float_sample = 1e15;

/// Throws ErrorKind::input at the first value that is NaN, or larger in size than `limit`. The values are
/// interleaved frames from `first_frame` on. `signal` names their only channel, if it has a name.
template <class T>
void require_within(std::span<const T> values, double limit, std::uint64_t first_frame, std::size_t channels,
                    const std::string& signal = {});

}  // namespace phasor
