#include <optional>
#include <string>
#include <vector>

#include "args/parser.hpp"
#include "manual/manual.hpp"
#include "phasor/process.hpp"
#include "present/console.hpp"
#include "present/screen.hpp"
#include "run/runner.hpp"

namespace phasor::app {
namespace {

/// For every request but a run.
std::string text_for(const CommandLine& line, const std::optional<BoundCommand>& bound) {
  using enum CommandLine::Request;
  if (line.request == version) return "phasor " PHASOR_VERSION "\n";
  if (line.request == generate)
    return line.operands.back() == "man" ? man_page() : completion_script(line.operands.back());
  return bound ? command_help(*bound, line.request == all_help) : program_help();
}

int dispatch(std::vector<std::string> words) {
  const std::vector<const CommandEntry*> commands = all_commands();
  std::vector<std::string> names(commands.size());
  std::ranges::transform(commands, names.begin(), &CommandEntry::name);
  std::optional<BoundCommand> bound;
  CommandLine line = parse_command_line(std::move(words), names, [&](std::size_t index) -> const FlagSet& {
    return bound.emplace(*commands[index]).flags;
  });
  if (line.request != CommandLine::Request::run || !bound) {
    print_to_stdout(text_for(line, bound));
    return 0;
  }
  bound->settings.operands = std::move(line.operands);
  bound->settings.given = std::move(line.given);
  return run_command(*bound);
}

}  // namespace
}  // namespace phasor::app

int main(int count, char** words) {
  try {
    phasor::process::reserve_standard_streams();
    return phasor::app::dispatch({words + 1, words + count});
  } catch (const std::exception&) {
    return phasor::app::Console().report(std::current_exception());
  }
}
