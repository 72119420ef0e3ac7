#include "commands/table.hpp"

namespace phasor::app {

extern const CommandEntry rfft2d_command, irfft2d_command, delay_command, magphase_command, spectrum_command,
    spectrogram_command, distortion_command, response_command, stats_command, filter_command, lag_command,
    align_command, compare_command, info_command, convert_command, resolution_command;

std::vector<CommandGroup> command_groups() {
  return {{"Measure",
           {&spectrum_command, &spectrogram_command, &distortion_command, &response_command, &stats_command,
            &resolution_command}},
          {"Clean and line up", {&filter_command, &lag_command, &align_command}},
          {"Operators", {&rfft2d_command, &irfft2d_command, &delay_command, &magphase_command}},
          {"Files", {&info_command, &convert_command, &compare_command}}};
}

std::vector<const CommandEntry*> all_commands() {
  std::vector<const CommandEntry*> commands;
  for (const CommandGroup& group : command_groups())
    commands.insert(commands.end(), group.entries.begin(), group.entries.end());
  return commands;
}

}  // namespace phasor::app
