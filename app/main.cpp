#include <string>
#include <vector>

#include "manual/manual.hpp"
#include "present/console.hpp"
#include "present/screen.hpp"
#include "run/runner.hpp"

namespace phasor::app {
namespace {

const CommandEntry& find_command(const std::string& name) {
  std::vector<std::string> names{"--help", "--version"};
  for (const CommandEntry* entry : all_commands()) {
    if (name == entry->name) return *entry;
    names.emplace_back(entry->name);
  }
  fail_usage("there is no command '" + name + "'" + suggestion(name, names) + "; phasor --help lists them");
}

int show(const std::string& text) {
  print_to_stdout(text);
  return 0;
}

int dispatch(const std::vector<std::string>& words) {
  if (words.empty()) fail_usage("no command; phasor --help lists them");
  const std::string& first = words.front();
  if (first == "--version") return show("phasor " PHASOR_VERSION "\n");
  if (first == "--generate")
    return show(words.back() == "man" ? man_page() : completion_script(words.back()));
  if (first == "--help" || first == "-h" || first == "help") {
    return show(words.size() > 1 ? command_help(BoundCommand(find_command(words[1]))) : program_help());
  }
  BoundCommand bound(find_command(first));
  bound.parse({words.begin() + 1, words.end()});
  return bound.wants_help || bound.wants_all_help ? show(command_help(bound)) : run_command(bound);
}

}  // namespace
}  // namespace phasor::app

int main(int count, char** words) {
  try {
    return phasor::app::dispatch({words + 1, words + count});
  } catch (const std::exception&) {
    return phasor::app::Console().report(std::current_exception());
  }
}
