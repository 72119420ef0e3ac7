#pragma once

#include <array>
#include <optional>
#include <span>

#include "dsp/interpolator.hpp"
#include "dsp/stream_buffer.hpp"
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
  struct Stream {
    StreamBuffer samples{ElementType::float32, 1};
    bool has_ended = false;

    std::span<const float> held() const { return samples.from<float>(samples.start()); }
  };

  void read_block(Side side);
  /// Checks the last `count` samples that came. None at all mark the end.
  void check_latest(Stream& stream, Side side, std::size_t count) const;
  void resample_b();

  const BlockSource& first_;
  const BlockSource* second_;
  const std::array<std::string, 2>& names_;
  std::array<Stream, 2> streams_;
  std::vector<float> block_;
  double step_;
  std::optional<Resampler<float>> resampler_;
  /// b at its own rate.
  Stream unresampled_;
};

}  // namespace phasor
