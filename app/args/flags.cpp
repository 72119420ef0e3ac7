#include "args/flags.hpp"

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

[[noreturn]] void fail_needing_value(const Flag& flag) {
  fail_usage(flag.name + " needs a value: " + flag.name + " " + flag.value_name);
}

/// The flag that takes the next word as its value, if `word` ends in one: "--by", "-o" or "-qo".
const Flag* awaiting_value(const std::vector<Flag>& flags, const std::string& word) {
  const auto named = [&](std::string Flag::*spelling, const std::string& text) {
    const auto found = std::ranges::find(flags, text, spelling);
    return found != flags.end() && !found->value_name.empty() ? &*found : nullptr;
  };
  if (!looks_like_flag(word) || word[1] == '-') return named(&Flag::name, word);
  for (std::size_t at = 1; at < word.size(); ++at) {
    if (const Flag* flag = named(&Flag::letter, {'-', word[at]}))
      return at + 1 == word.size() ? flag : nullptr;
  }
  return nullptr;
}

/// Spells out the flags whose letter is a digit, which CLI11 takes for numbers. Values stay as they are.
void prepare_words(const std::vector<Flag>& flags, std::vector<std::string>& words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (const Flag* flag = awaiting_value(flags, words[i])) {
      if (++i == words.size()) fail_needing_value(*flag);
    } else if (const auto lettered = std::ranges::find(flags, words[i], &Flag::letter);
               lettered != flags.end() && !words[i].empty()) {
      words[i] = lettered->name;
    }
  }
}

void apply(const Flag& flag, const std::vector<std::string>& values) {
  const bool takes_value = !flag.value_name.empty();
  if (takes_value && !flag.repeats && values.size() > 1)
    fail_usage(flag.name + " is given twice; give it once");
  for (const std::string& value : values) {
    // CLI11 would take the next flag for the missing value.
    if (takes_value && (value.empty() || looks_like_flag(value))) fail_needing_value(flag);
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

Arguments parse_arguments(const FlagSet& flags, std::vector<std::string> arguments) {
  const auto separator = std::ranges::find(arguments, "--");
  const std::vector<std::string> literal(separator == arguments.end() ? separator : separator + 1,
                                         arguments.end());
  arguments.erase(separator, arguments.end());
  prepare_words(flags.all(), arguments);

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
  }
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    fail_usage(std::string(error.what()) + "; see --help");
  }

  Arguments parsed{app.remaining(), {}};
  for (const std::string& word : parsed.operands) {
    if (looks_like_flag(word))
      fail_usage("there is no flag " + word + suggestion(word.substr(0, word.find('=')), names) +
                 "; see --help");
  }
  for (std::size_t i = 0; i < options.size(); ++i) {
    apply(flags.all()[i], options[i]->results());
    if (!options[i]->results().empty()) parsed.given.push_back(&flags.all()[i]);
  }
  parsed.operands.insert(parsed.operands.end(), literal.begin(), literal.end());
  return parsed;
}

}  // namespace phasor::app
