#include "args/flags.hpp"

#include <algorithm>
#include <stdexcept>

namespace phasor::app {
namespace {

std::string purpose_of(Scope scope) {
  switch (scope) {
    case Scope::signals:
      return "signals";
    case Scope::images:
      return "images";
    case Scope::text_inputs:
      return "inputs that are text";
    case Scope::streams:
      return "signals that are read as they flow";
    case Scope::text_outputs:
      return "outputs that are tables";
    case Scope::number_outputs:
      return "outputs that hold numbers";
    case Scope::drawings:
      return "pictures and figures";
    case Scope::figure_files:
      return "figures in a file";
  }
  return {};
}

}  // namespace

std::string Flag::why_idle(const Scopes& of_job) const {
  if (is_ignored) return "this command has no use for it";
  for (const Scope scope : scopes) {
    if (!of_job.contains(scope)) return "it is for " + purpose_of(scope);
  }
  for (const Condition& condition : conditions) {
    if (!condition.holds(of_job)) return "it is for " + condition.purpose;
  }
  return {};
}

Flag& FlagSet::add(std::string name, std::string value_name, std::string help,
                   std::function<void(const std::string&)> set) {
  const auto place = next_.is_shared ? flags_.end() : std::ranges::find(flags_, true, &Flag::is_shared);
  Flag& flag = *flags_.insert(place, next_);
  flag.name = std::move(name);
  flag.value_name = std::move(value_name);
  flag.help = std::move(help);
  flag.set = std::move(set);
  return flag;
}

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

Flag& FlagSet::operator[](std::string_view name) {
  const auto found = std::ranges::find(flags_, name, &Flag::name);
  if (found == flags_.end()) throw std::logic_error("there is no flag " + std::string(name));
  return *found;
}

void FlagSet::ignore(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) (*this)[name].is_ignored = true;
}

void FlagSet::ignore(Scope scope) {
  for (Flag& flag : flags_) flag.is_ignored = flag.is_ignored || flag.scopes.contains(scope);
}

}  // namespace phasor::app
