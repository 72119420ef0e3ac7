#include "run/messages.hpp"

#include <utility>

#include "present/advice.hpp"

namespace phasor::app {

void Messages::add(const std::string& subject, const Message& message, Severity severity) {
  const std::lock_guard lock(mutex_);
  Line line{(subject.empty() ? subject_ : subject) + ": " + advised(message), severity};
  // Several outputs or pages can have the same thing to say.
  if (said_.insert(line.text).second) waiting_.push_back(std::move(line));
}

Notify Messages::listener(const std::string& subject) {
  return [this, subject](const Message& message) { add(subject, message, message.severity); };
}

bool Messages::flush() {
  const std::lock_guard lock(mutex_);
  for (const Line& line : waiting_)
    line.severity == Severity::warning ? console_.warn(line.text) : console_.note("note: " + line.text);
  return !std::exchange(waiting_, {}).empty();
}

}  // namespace phasor::app
