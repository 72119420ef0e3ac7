#include "manual/manual.hpp"

namespace phasor::app {
namespace {

constexpr std::size_t line_width = 80;

/// `lead`, and then `text` wrapped in a column that starts at `indent`.
std::string hanging(std::string lead, std::size_t indent, const std::string& text) {
  std::string lines;
  if (lead.size() >= indent && indent > 0) lines = std::exchange(lead, "") + "\n";
  lead.resize(indent, ' ');
  for (const std::string_view word : split(text, ' ')) {
    if (lead.size() > indent && lead.size() + 1 + word.size() > line_width)
      lines += std::exchange(lead, std::string(indent, ' ')) + "\n";
    lead.append(lead.size() > indent ? " " : "").append(word);
  }
  return lines + lead + "\n";
}

}  // namespace

std::string synopsis_of(const Flag& flag) {
  return (flag.letter.empty() ? "" : flag.letter + ", ") + flag.name +
         (flag.value_name.empty() ? "" : " " + flag.value_name);
}

std::string description_of(const Flag& flag) {
  if (flag.value_name != "NAME" || flag.choices.empty()) return flag.help;
  return joined(flag.choices, ", ") + (flag.help.empty() ? "" : ": " + flag.help);
}

std::string program_help() {
  std::string text =
      "phasor: spectra of audio and images, in real units\n\nUsage: phasor COMMAND INPUT... [-o OUTPUT]... "
      "[flags]\n";
  for (const CommandGroup& group : command_groups()) {
    text.append("\n").append(group.title) += ":\n";
    for (const CommandEntry* entry : group.entries)
      text += hanging(std::string("  ") + entry->name, 15, entry->summary);
  }
  text +=
      "\nWith no -o, a terminal gets a picture and a pipe gets CSV. - is standard input.\n"
      "phasor COMMAND --help explains a command; phasor --version names the version.\n\nExamples:\n";
  for (const CommandGroup& group : command_groups())
    text.append("  ").append(group.entries.front()->examples.front().line) += "\n";
  return text;
}

std::string command_help(const BoundCommand& bound, bool in_full) {
  const CommandEntry& entry = bound.entry;
  std::string text =
      hanging("", 0, entry.summary) + "\nUsage: phasor " + entry.name + " " + entry.usage + "\n";
  std::vector<Flag> flags = bound.flags.all();
  std::erase_if(flags, [in_full](const Flag& flag) { return flag.is_ignored && !in_full; });
  bool brief_before = false;
  for (auto first = flags.begin(), last = first; first != flags.end(); first = last) {
    last = std::find_if(first, flags.end(), [&](const Flag& flag) { return flag.group != first->group; });
    if (first->is_shared && !in_full) {
      if (!std::exchange(brief_before, true)) text += "\nShared flags (--help-all explains them):\n";
      std::vector<std::string> names;
      for (auto flag = first; flag != last; ++flag)
        names.push_back(flag->letter.empty() ? flag->name : flag->letter);
      if (first->group == "Output") names.push_back(std::string(" (") + entry.formats() + ")");
      text += hanging("  " + first->group, 11, joined(names, " "));
      continue;
    }
    text += "\n" + first->group + ":\n";
    for (auto flag = first; flag != last; ++flag)
      text += hanging("  " + synopsis_of(*flag), 25,
                      flag->is_ignored ? "ignored by this command" : description_of(*flag));
  }
  if (in_full) {
    text += "\nHelp:\n" + hanging("  -h, --help", 25, "show this command's own flags") +
            hanging("  --help-all", 25, "show the shared flags in full too");
  }
  text += "\nExamples:\n";
  for (const Example& example : entry.examples)
    text.append("  # ").append(example.purpose).append("\n  ").append(example.line) += "\n";
  return text;
}

}  // namespace phasor::app
