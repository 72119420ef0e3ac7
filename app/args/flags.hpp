#pragma once

#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "args/values.hpp"
#include "phasor/text.hpp"

namespace phasor::app {

/// What a job must have for a flag to do anything.
enum class Scope {
  signals,
  /// And arrays.
  images,
  text_inputs,
  /// Signals that are read a block at a time.
  streams,
  text_outputs,
  number_outputs,
  /// A picture or a figure, in a file or a terminal.
  drawings,
  figure_files,
};

using Scopes = std::set<Scope>;

/// The one definition of a flag. The parser, the help, the man page, the completions and the warning about a
/// flag that does nothing are made from these.
struct Flag {
  struct Condition {
    /// Completes "it is for".
    std::string purpose;
    std::function<bool(const Scopes& of_job)> holds;
  };

  /// "--output".
  std::string name = {};
  /// Empty for a switch. A name ending in FILE completes as a path.
  std::string value_name = {};
  std::string help = {};
  std::function<void(const std::string& value)> set = {};
  std::string group = {};
  /// "-o", or empty.
  std::string letter = {};
  std::vector<std::string> choices = {};
  bool repeats = false;
  /// Shown in the short help by name only.
  bool is_shared = false;
  /// The other flags that must be given with it, and those that must not.
  std::vector<std::string> needed = {};
  std::vector<std::string> excluded = {};

  /// It does something only where all of these hold.
  Scopes scopes = {};
  std::vector<Condition> conditions = {};
  /// The wrong kind of input is an error, and not a warning.
  bool refuses_other_inputs = false;
  /// This command takes it, as all do, but has no use for it.
  bool is_ignored = false;

  Flag& needs(std::string other) {
    needed.push_back(std::move(other));
    return *this;
  }
  Flag& excludes(std::string other) {
    excluded.push_back(std::move(other));
    return *this;
  }
  Flag& only_for(Scope scope) {
    scopes.insert(scope);
    return *this;
  }
  Flag& only_for(std::string purpose, std::function<bool(const Scopes& of_job)> holds) {
    conditions.push_back({std::move(purpose), std::move(holds)});
    return *this;
  }

  /// Why it does nothing in such a job. Empty if it does something.
  std::string why_idle(const Scopes& of_job) const;
};

template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

class FlagSet {
 public:
  /// Starts the heading under which the next flags are listed.
  void group(std::string title) { next_ = {.group = std::move(title)}; }
  /// The same, for flags that all commands have.
  void shared_group(std::string title) { next_ = {.group = std::move(title), .is_shared = true}; }
  /// The same, for flags that are refused on the other kind of input.
  void group(std::string title, Scope input) {
    next_ = {.group = std::move(title), .scopes = {input}, .refuses_other_inputs = true};
  }

  Flag& add(std::string name, std::string value_name, std::string help,
            std::function<void(const std::string&)> set);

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

  /// A flag that has been added.
  Flag& operator[](std::string_view name);
  /// Marks the flags so far that this command has no use for.
  void ignore(std::initializer_list<std::string_view> names);
  void ignore(Scope scope);

  /// The command's own flags, and then the shared ones.
  const std::vector<Flag>& all() const { return flags_; }

 private:
  Flag& add_choice(std::string name, std::string help, std::vector<std::string> names,
                   const std::function<void(std::size_t)>& pick);

  std::vector<Flag> flags_;
  /// What the flags of the present group start from.
  Flag next_ = {};
};

}  // namespace phasor::app
