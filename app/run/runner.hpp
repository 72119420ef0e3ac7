#pragma once

#include "run/command.hpp"

namespace phasor::app {

/// Runs a parsed command over all its inputs, and returns the exit code.
int run_command(BoundCommand& bound);

}  // namespace phasor::app
