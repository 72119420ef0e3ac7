#include "args/parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "phasor/error.hpp"

namespace phasor::app {
namespace {

bool looks_like_flag(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0 &&
         word[1] != '.';
}

void add_option(CLI::App& command, const Flag& flag) {
  const std::string spelling = flag.letter.empty() ? flag.name : flag.letter + "," + flag.name;
  const bool takes_value = !flag.value_name.empty();
  CLI::Option* option = takes_value ? command.add_option(spelling)->expected(1)->allow_extra_args(false)
                                    : command.add_flag(spelling)->disable_flag_override();
  option->take_all()->each([&flag, option, takes_value](const std::string& value) {
    // CLI11 takes the next flag for a value that is missing.
    if (takes_value && (value.empty() || looks_like_flag(value)))
      fail_usage(flag.name + " needs a value: " + flag.name + " " + flag.value_name);
    if (takes_value && !flag.repeats && option->count() > 1)
      fail_usage(flag.name + " is given twice; give it once");
    try {
      flag.set(value);
    } catch (const Error& error) {
      fail_usage(flag.name + ": " + error.what());
    }
  });
}

void add_options(CLI::App& command, const FlagSet& flags) {
  for (const Flag& flag : flags.all()) add_option(command, flag);
  for (const Flag& flag : flags.all()) {
    for (const std::string& other : flag.needed) command.get_option(flag.name)->needs(other);
    for (const std::string& other : flag.excluded) command.get_option(flag.name)->excludes(other);
  }
  command.set_help_flag("-h,--help");
  command.set_help_all_flag("--help-all");
}

void reject_unknown_flags(const std::vector<std::string>& operands, const FlagSet& flags) {
  const auto unknown = std::ranges::find_if(operands, looks_like_flag);
  if (unknown == operands.end()) return;
  std::vector<std::string> names{"--help", "--help-all"};
  for (const Flag& flag : flags.all()) names.push_back(flag.name);
  fail_usage("there is no flag " + *unknown + suggestion(unknown->substr(0, unknown->find('=')), names) +
             "; see --help");
}

[[noreturn]] void fail_unknown_command(const std::string& word, std::vector<std::string> names) {
  names.insert(names.end(), {"--help", "--version"});
  fail_usage("there is no command '" + word + "'" + suggestion(word, names) + "; phasor --help lists them");
}

}  // namespace

CommandLine parse_command_line(std::vector<std::string> words, const std::vector<std::string>& commands,
                               const std::function<const FlagSet&(std::size_t command)>& choose) {
  using enum CommandLine::Request;
  if (words.empty()) fail_usage("no command; phasor --help lists them");
  if (words.front() == "help") words.front() = "--help";
  // CLI11 refuses an operand that starts with a dash, even after "--".
  const auto separator = std::find(words.begin() + 1, words.end(), "--");
  const std::vector<std::string> literal(separator == words.end() ? separator : separator + 1, words.end());
  words.erase(separator, words.end());

  // Operands are left over as extras: as positionals, CLI11 would split a file named "[a,b]" in two.
  CLI::App program;
  program.set_help_flag();
  program.allow_extras()->require_subcommand(0, 1);
  const FlagSet* flags = nullptr;
  for (std::size_t index = 0; index < commands.size(); ++index) {
    CLI::App* command = program.add_subcommand(commands[index]);
    // Only the command that is named gets its flags, which keeps the start quick.
    command->preparse_callback(
        [&, command, index](std::size_t) { add_options(*command, *(flags = &choose(index))); });
  }
  const CLI::Option* wants_help = program.add_flag("-h,--help");
  const CLI::Option* wants_version = program.add_flag("--version");
  const CLI::Option* to_generate = program.add_option("--generate");
  try {
    program.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return {help};
  } catch (const CLI::CallForAllHelp&) {
    return {all_help};
  } catch (const CLI::RequiresError& error) {
    fail_usage(std::string(error.what()) + "; give both");
  } catch (const CLI::ExcludesError& error) {
    fail_usage(std::string(error.what()) + "; drop one");
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string text = error.what();
    fail_usage(text.ends_with(" missing") ? text.substr(0, text.find(':')) + " needs a value; see --help"
                                          : text);
  } catch (const CLI::ParseError& error) {
    fail_usage(std::string(error.what()) + "; see --help");
  }

  if (*wants_version) return {version};
  if (*to_generate) return {generate, to_generate->results()};
  if (const auto strays = program.remaining(); !strays.empty())
    fail_unknown_command(strays.front(), commands);
  if (*wants_help || flags == nullptr) return {help};
  const CLI::App& command = *program.get_subcommands().front();
  CommandLine line{run, command.remaining()};
  reject_unknown_flags(line.operands, *flags);
  line.operands.insert(line.operands.end(), literal.begin(), literal.end());
  for (const Flag& flag : flags->all()) {
    if (command.count(flag.name) > 0) line.given.push_back(&flag);
  }
  return line;
}

}  // namespace phasor::app
