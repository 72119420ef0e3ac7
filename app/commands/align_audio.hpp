#pragma once

#include "commands/lag_audio.hpp"

namespace phasor::app {

/// The half of `align` for signals.
class AudioAlignCommand {
 public:
  void add_flags(FlagSet& flags, Settings& settings) { lag_.add_flags(flags, settings); }
  void run(Job& job, const LagInputs& inputs, const LagFlags& shared) const;

 private:
  AudioLagCommand lag_;
};

}  // namespace phasor::app
