#pragma once

#include "commands/lag_flags.hpp"
#include "phasor/lag.hpp"

namespace phasor::app {

/// The half of `lag` for signals, with which `align` measures too.
class AudioLagCommand {
 public:
  void add_flags(FlagSet& flags, Settings& settings);
  void run(Job& job, const LagInputs& inputs, const LagFlags& shared) const;

  /// `b` is null if `a` is a stereo file.
  AudioLag measure(Job& job, const LagInputs& inputs, const io::Data& a, const io::Data* b,
                   const LagFlags& shared) const;

 private:
  bool drift_ = false;
};

}  // namespace phasor::app
