#pragma once

#include "commands/lag_flags.hpp"

namespace phasor::app {

/// The half of `lag` for signals.
class AudioLagCommand {
 public:
  void add_flags(FlagSet& flags, Settings& settings);
  void run(Job& job, const LagInputs& inputs, const LagFlags& shared) const;
};

}  // namespace phasor::app
