#pragma once

#include <optional>

#include "args/flags.hpp"
#include "phasor/window.hpp"

namespace phasor::app {

/// Empty unless the flag was given.
using WindowChoice = std::optional<Taper>;

void add_window_flag(FlagSet& flags, WindowChoice& window, const std::string& by_default);

}  // namespace phasor::app
