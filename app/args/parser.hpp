#pragma once

#include "args/flags.hpp"

namespace phasor::app {

struct CommandLine {
  enum class Request { run, help, all_help, version, generate };

  Request request = Request::run;
  /// For `generate`, what to generate.
  std::vector<std::string> operands = {};
  std::vector<const Flag*> given = {};
};

/// Parses the program's arguments through CLI11, and sets the flags that they give. `choose` hears which of
/// the commands was named, if any, and returns its flags.
CommandLine parse_command_line(std::vector<std::string> words, const std::vector<std::string>& commands,
                               const std::function<const FlagSet&(std::size_t command)>& choose);

}  // namespace phasor::app
