#pragma once

#include <string>

#include "commands/table.hpp"

/// Everything that describes the command line, made from the commands' own definitions.
namespace phasor::app {

/// "-o, --output FILE".
std::string synopsis_of(const Flag& flag);
/// The help, with the flag's choices.
std::string description_of(const Flag& flag);

std::string program_help();
/// The short form leaves out the flags that the command ignores, and only names the shared ones.
std::string command_help(const BoundCommand& bound, bool in_full);
std::string man_page();
/// For bash, zsh or fish.
std::string completion_script(const std::string& shell);

}  // namespace phasor::app
