#pragma once

#include <array>
#include <optional>
#include <span>

#include "dsp/interpolator.hpp"
#include "phasor/response.hpp"

namespace phasor {

/// Two streams, each read only as far as it is needed, and kept only until it is dropped.
class SignalPair {
 public:
  enum Side { a, b };

  /// With a null `second`, `first` gives both channels. `step` is b's rate over a's.
  SignalPair(const BlockSource& first, const BlockSource* second, double step,
             const std::array<std::string, 2>& names);

  /// The next `count` samples, or all that are left if those are fewer. Valid until the next call for either
  /// side.
  std::span<const float> peek(Side side, std::size_t count);
  /// The same for both sides at once.
  std::array<std::span<const float>, 2> peek(std::size_t count);
  void drop(Side side, std::uint64_t count);

 private:
  struct Queue {
    /// Room for `count` more.
    float* extend(std::size_t count);
    std::span<const float> held() const { return {samples.data() + begin, end - begin}; }

    Array<float> samples;
    std::size_t begin = 0;
    std::size_t end = 0;
    /// Of the stream as it came, for messages.
    std::uint64_t received = 0;
    bool has_ended = false;
  };

  void read_block(Side side);
  void append(Queue& queue, Side side, const float* samples, std::size_t count, std::size_t stride);
  void resample_b();

  const BlockSource& first_;
  const BlockSource* second_;
  const std::array<std::string, 2>& names_;
  std::array<Queue, 2> queues_;
  std::vector<float> block_;
  double step_;
  std::optional<Resampler<float>> resampler_;
  /// b at its own rate.
  Queue unresampled_;
  std::uint64_t resampled_ = 0;
};

}  // namespace phasor
