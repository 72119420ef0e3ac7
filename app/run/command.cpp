#include "run/command.hpp"

namespace phasor::app {

std::string CommandEntry::formats(render::Content most) const {
  std::vector<std::string> names;
  for (const render::Format& format : render::output_formats()) {
    if (format.content <= std::min(offers, most)) names.emplace_back(format.name);
  }
  return joined(names, " ");
}

BoundCommand::BoundCommand(const CommandEntry& its_entry) : entry(its_entry), command(entry.create()) {
  add_shared_flags(flags, settings);
  flags.group("Options");
  command->add_flags(flags, settings);
}

}  // namespace phasor::app
