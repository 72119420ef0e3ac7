#include "commands/command.hpp"

#include <array>

namespace phasor::app {

extern const CommandEntry rfft2d_command, irfft2d_command, delay_command, magphase_command, spectrum_command,
    spectrogram_command, filter_command, lag_command, compare_command, info_command;

std::span<const CommandEntry* const> all_commands() {
  static constexpr std::array commands{
      &rfft2d_command,  &delay_command,  &magphase_command, &spectrum_command, &spectrogram_command,
      &irfft2d_command, &filter_command, &lag_command,      &compare_command,  &info_command};
  return commands;
}

BoundCommand::BoundCommand(const CommandEntry& its_entry) : entry(its_entry), command(entry.create()) {
  flags.group("Options");
  command->add_flags(flags, settings);
  add_shared_flags(flags, settings);
  flags.group("Help", true);
  flags.toggle("--help", "show this command's own flags", wants_help).letter = "-h";
  flags.toggle("--help-all", "show the shared flags in full too", wants_all_help);
}

}  // namespace phasor::app
