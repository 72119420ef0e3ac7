#pragma once

#include <vector>

#include "run/command.hpp"

namespace phasor::app {

/// Commands that the help lists under one heading.
struct CommandGroup {
  const char* title;
  std::vector<const CommandEntry*> entries;
};

std::vector<CommandGroup> command_groups();
std::vector<const CommandEntry*> all_commands();

}  // namespace phasor::app
