#pragma once

#include "commands/shared/pair.hpp"
#include "phasor/lag.hpp"

namespace phasor::app {

struct SignalLag {
  AudioLag lag;
  /// A's.
  double rate;
  std::size_t length;
  /// B, or the stereo file, as it was read.
  io::Data b;
  io::AudioFormat format_of_b;
};

/// Reads two signals, or the two channels of one, and measures their lag. If B is to be moved, the memory for
/// that is counted in.
SignalLag measure_signal_lag(Job& job, const Pair& inputs, const LagFlags& flags, bool moves_b);

}  // namespace phasor::app
