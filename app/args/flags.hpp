#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "args/values.hpp"
#include "phasor/text.hpp"

namespace phasor::app {

/// The inputs that a flag makes sense for.
enum class Suits { all, signals, images };

/// The one definition of a flag. The parser, the help, the man page and the completions are made from these.
struct Flag {
  /// "--output".
  std::string name;
  /// Empty for a switch. A name ending in FILE completes as a path.
  std::string value_name;
  std::string help;
  std::function<void(const std::string& value)> set;
  std::string group = {};
  /// "-o", or empty.
  std::string letter = {};
  std::vector<std::string> choices = {};
  bool repeats = false;
  /// Shown in the short help by name only.
  bool is_shared = false;
  Suits suits = Suits::all;
};

template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

class FlagSet {
 public:
  /// Starts the heading under which the next flags are listed.
  void group(std::string title, bool is_shared = false) {
    group_ = std::move(title);
    is_shared_ = is_shared;
    suits_ = Suits::all;
  }
  /// The same, for flags that are refused on the other kind of input.
  void group(std::string title, Suits suits) {
    group(std::move(title));
    suits_ = suits;
  }

  Flag& add(std::string name, std::string value_name, std::string help,
            std::function<void(const std::string&)> set) {
    return flags_.emplace_back(Flag{.name = std::move(name),
                                    .value_name = std::move(value_name),
                                    .help = std::move(help),
                                    .set = std::move(set),
                                    .group = group_,
                                    .is_shared = is_shared_,
                                    .suits = suits_});
  }

  Flag& toggle(std::string name, std::string help, bool& target) {
    return add(std::move(name), "", std::move(help), [&target](const std::string&) { target = true; });
  }

  template <class Target, class Parse>
  Flag& value(const char* name, const char* value_name, const std::string& help, Target& target,
              Parse parse) {
    return add(name, value_name, help, [&target, parse](const std::string& text) { target = parse(text); });
  }

  template <class Target>
  Flag& count(const char* name, const std::string& help, Target& target, std::size_t least = 1,
              std::size_t most = std::size_t{1} << 40) {
    return value(name, "N", help, target,
                 [=](const std::string& text) { return parse_count(text, least, most); });
  }

  Flag& text(const char* name, const char* value_name, const std::string& help, std::string& target) {
    return value(name, value_name, help, target, [](const std::string& text) { return text; });
  }

  template <class Target, class T>
  Flag& choice(const char* name, const std::string& help, Target& target, Choices<T> choices) {
    std::vector<std::string> names;
    for (const auto& entry : choices) names.push_back(entry.first);
    return add_choice(name, help, std::move(names),
                      [&target, choices](std::size_t index) { target = choices[index].second; });
  }

  const std::vector<Flag>& all() const { return flags_; }

 private:
  Flag& add_choice(std::string name, std::string help, std::vector<std::string> names,
                   const std::function<void(std::size_t)>& pick);

  std::vector<Flag> flags_;
  std::string group_;
  bool is_shared_ = false;
  Suits suits_ = Suits::all;
};

struct Arguments {
  std::vector<std::string> operands;
  std::vector<const Flag*> given;
};

/// Sets the flags that `arguments` name, through CLI11.
Arguments parse_arguments(const FlagSet& flags, std::vector<std::string> arguments);

}  // namespace phasor::app
