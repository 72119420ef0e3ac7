#pragma once

#include "args/settings.hpp"

namespace phasor::app {

void add_input_flags(FlagSet& flags, Settings& settings);

}  // namespace phasor::app
