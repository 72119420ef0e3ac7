#include "cli/flags.hpp"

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

void apply(const Flag& flag, const std::vector<std::string>& values) {
  const bool takes_value = !flag.value_name.empty();
  if (takes_value && !flag.repeats && values.size() > 1)
    fail_usage(flag.name + " is given twice; give it once");
  for (const std::string& value : values) {
    // CLI11 would take the next flag for the missing value.
    if (takes_value && (value.empty() || looks_like_flag(value)))
      fail_usage(flag.name + " needs a value: " + flag.name + " " + flag.value_name);
    try {
      flag.set(value);
    } catch (const Error& error) {
      fail_usage(flag.name + ": " + error.what());
    }
  }
}

}  // namespace

Flag& FlagSet::add_choice(std::string name, std::string help, std::vector<std::string> names,
                          const std::function<void(std::size_t)>& pick) {
  Flag& flag = add(std::move(name), "NAME", std::move(help), [names, pick](const std::string& text) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) fail_expecting(text, "one of " + joined(names, ", ") + suggestion(text, names));
    pick(found - names.begin());
  });
  flag.choices = std::move(names);
  return flag;
}

std::vector<std::string> parse_arguments(const FlagSet& flags, std::vector<std::string> arguments) {
  const auto separator = std::ranges::find(arguments, "--");
  const std::vector<std::string> literal(separator == arguments.end() ? separator : separator + 1,
                                         arguments.end());
  arguments.erase(separator, arguments.end());

  // Operands are left over as extras: as positionals, CLI11 would split a file named "[a,b]" in two.
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<const CLI::Option*> options;
  std::vector<std::string> names;
  for (const Flag& flag : flags.all()) {
    const std::string spelling = flag.letter.empty() ? flag.name : flag.letter + "," + flag.name;
    options.push_back(flag.value_name.empty()
                          ? app.add_flag(spelling)->disable_flag_override()
                          : app.add_option(spelling)->expected(1)->allow_extra_args(false)->take_all());
    names.push_back(flag.name);
    // CLI11 takes "-0" for a number.
    if (flag.letter == "-0") {
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i] == "-0" && (i == 0 || arguments[i - 1] != "--by")) arguments[i] = flag.name;
      }
    }
  }
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    const std::string cause = error.what();
    const bool lacks_value = cause.find("missing") != std::string::npos;
    fail_usage(lacks_value ? arguments.back() + " needs a value" : cause + "; see --help");
  }

  std::vector<std::string> operands = app.remaining();
  for (const std::string& word : operands) {
    if (looks_like_flag(word))
      fail_usage("there is no flag " + word + suggestion(word.substr(0, word.find('=')), names) +
                 "; see --help");
  }
  for (std::size_t i = 0; i < options.size(); ++i) apply(flags.all()[i], options[i]->results());
  operands.insert(operands.end(), literal.begin(), literal.end());
  return operands;
}

}  // namespace phasor::app
