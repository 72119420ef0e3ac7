#pragma once

#include "commands/lag_flags.hpp"
#include "phasor/lag.hpp"

namespace phasor::app {

/// The half of `lag` for signals, with which `align` measures too.
class AudioLagCommand {
 public:
  struct Measured {
    AudioLag lag;
    /// A's.
    double rate;
    std::size_t length;
    /// B, or the stereo file, as it was read.
    io::Data b;
    io::AudioFormat format_of_b;
  };

  void add_flags(FlagSet& flags, Settings& settings);
  void run(Job& job, const LagInputs& inputs, const LagFlags& shared) const;

  /// If B is to be moved, its channels are kept, and its memory is counted in.
  Measured measure(Job& job, const LagInputs& inputs, const LagFlags& shared, bool moves_b) const;

 private:
  bool drift_ = false;
};

}  // namespace phasor::app
