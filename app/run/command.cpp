#include "run/command.hpp"

namespace phasor::app {

std::string CommandEntry::formats() const {
  std::vector<std::string> names;
  for (const render::Format& format : render::output_formats()) {
    if (format.content <= offers) names.emplace_back(format.name);
  }
  return joined(names, " ");
}

BoundCommand::BoundCommand(const CommandEntry& its_entry) : entry(its_entry), command(entry.create()) {
  flags.group("Options");
  command->add_flags(flags, settings);
  add_shared_flags(flags, settings);
  flags.group("Help", true);
  flags.toggle("--help", "show this command's own flags", wants_help).letter = "-h";
  flags.toggle("--help-all", "show the shared flags in full too", wants_all_help);
}

void BoundCommand::parse(std::vector<std::string> words) {
  Arguments arguments = parse_arguments(flags, std::move(words));
  settings.operands = std::move(arguments.operands);
  for (const Flag* flag : arguments.given) {
    if (flag->suits != Suits::all) settings.narrow_flags.emplace_back(flag->name, flag->suits);
  }
}

}  // namespace phasor::app
