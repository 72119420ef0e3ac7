#include "manual/manual.hpp"

namespace phasor::app {
namespace {

bool takes_file(const Flag& flag) { return flag.value_name.ends_with("FILE"); }

/// For single quotes in zsh and fish, where brackets and colons have meanings too.
std::string plain(std::string text) {
  std::erase_if(text, [](char c) { return c == '\'' || c == '[' || c == ']' || c == '\\'; });
  std::ranges::replace(text, ':', ',');
  return text;
}

std::string bash_script() {
  std::string commands;
  std::string flag_cases;
  std::string value_cases;
  for (const CommandEntry* entry : all_commands()) {
    commands.append(entry->name) += " ";
    const BoundCommand bound(*entry);
    flag_cases.append("    ").append(entry->name) += ") flags=\"--help --help-all ";
    for (const Flag& flag : bound.flags.all()) {
      flag_cases += flag.name + " ";
      if (flag.choices.empty()) continue;
      value_cases.append("    ").append(entry->name) += ":" + flag.name;
      if (!flag.letter.empty()) value_cases.append(" | ").append(entry->name) += ":" + flag.letter;
      value_cases += ") words=\"" + joined(flag.choices, " ") + "\" ;;\n";
    }
    flag_cases += "\" ;;\n";
  }
  return "_phasor() {\n  local word=${COMP_WORDS[COMP_CWORD]} flags='' words=''\n  case ${COMP_WORDS[1]} "
         "in\n" +
         flag_cases +
         "  esac\n  [[ $word == -* ]] && words=$flags\n  case ${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD - 1]} "
         "in\n" +
         value_cases + "  esac\n  ((COMP_CWORD == 1)) && words=\"" + commands + "--help --version\"\n" +
         "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\ncomplete -o default -F _phasor "
         "phasor\n";
}

std::string zsh_script() {
  std::string commands;
  std::string cases;
  for (const CommandEntry* entry : all_commands()) {
    commands.append("    '").append(entry->name) += ":" + plain(entry->summary) + "'\n";
    const BoundCommand bound(*entry);
    cases.append("  ").append(entry->name) += ") _arguments \\\n";
    for (const Flag& flag : bound.flags.all()) {
      const std::string action = takes_file(flag)       ? "_files"
                                 : flag.choices.empty() ? " "
                                                        : "(" + joined(flag.choices, " ") + ")";
      for (const std::string& name : {flag.letter, flag.name}) {
        if (name.empty()) continue;
        cases.append(flag.repeats ? "    '*" : "    '").append(name) +=
            "[" + plain(description_of(flag)) + "]";
        cases += flag.value_name.empty() ? "' \\\n" : ":" + plain(flag.value_name) + ":" + action + "' \\\n";
      }
    }
    cases += "    '*:input:_files' ;;\n";
  }
  return "#compdef phasor\n\nif ((CURRENT == 2)); then\n  local -a names=(\n" + commands +
         "  )\n  _describe command names\n  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n" +
         cases + "esac\n";
}

std::string fish_script() {
  std::string script;
  for (const CommandEntry* entry : all_commands()) {
    script.append("complete -c phasor -f -n __fish_use_subcommand -a ").append(entry->name) +=
        " -d '" + plain(entry->summary) + "'\n";
    const BoundCommand bound(*entry);
    for (const Flag& flag : bound.flags.all()) {
      script.append("complete -c phasor -n '__fish_seen_subcommand_from ").append(entry->name) +=
          "' -l " + flag.name.substr(2);
      if (!flag.letter.empty()) script += " -s " + flag.letter.substr(1);
      if (!flag.value_name.empty()) script += takes_file(flag) ? " -r" : " -x";
      if (!flag.choices.empty()) script += " -a '" + joined(flag.choices, " ") + "'";
      script += " -d '" + plain(description_of(flag)) + "'\n";
    }
  }
  return script;
}

}  // namespace

std::string completion_script(const std::string& shell) {
  if (shell == "bash") return bash_script();
  if (shell == "zsh") return zsh_script();
  if (shell == "fish") return fish_script();
  fail_usage("--generate takes man, bash, zsh or fish");
}

}  // namespace phasor::app
