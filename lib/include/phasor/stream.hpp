#pragma once

#include <functional>

#include "phasor/array.hpp"

namespace phasor {

/// The frames of an interleaved block, [frames, channels] or the same values on one axis. Any other
/// shape, such as the [channels, samples] of a loaded file, throws ErrorKind::usage.
std::size_t frames_of(const ArrayView& block, std::size_t channels);

/// [channels, samples] or [samples], as io::load gives audio, as one interleaved block.
AnyArray interleaved(const ArrayView& signal);

/// Turns one stream of samples into another. Blocks are [frames, channels].
class StreamProcessor {
 public:
  /// Receives a block, which is valid during the call.
  using Emit = std::function<void(const ArrayView& block)>;

  virtual ~StreamProcessor() = default;
  /// Emits whatever output is ready, which may be none.
  virtual void process(const ArrayView& block, const Emit& emit) = 0;
  /// Emits the rest. Call it once, after the last block.
  virtual void finish(const Emit& emit) = 0;
  /// The most frames that can have gone in and not yet come out. The output is not shifted by them.
  virtual std::size_t latency() const { return 0; }
};

}  // namespace phasor
