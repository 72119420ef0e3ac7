#pragma once

#include <functional>

#include "phasor/array.hpp"

namespace phasor {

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
};

}  // namespace phasor
