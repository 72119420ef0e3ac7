#include "run/messages.hpp"

#include <utility>

#include "present/advice.hpp"

namespace phasor::app {

void Messages::add(const std::string& subject, const Message& message, bool is_warning) {
  const std::lock_guard lock(mutex_);
  Line line{subject + ": " + advised(message), is_warning};
  // Several outputs can have the same thing to say.
  if (waiting_.empty() || waiting_.back().text != line.text) waiting_.push_back(std::move(line));
}

Notify Messages::listener(const std::string& subject, bool is_warning) {
  return [this, about = subject.empty() ? subject_ : subject, is_warning](const Message& message) {
    add(about, message, is_warning);
  };
}

bool Messages::flush() {
  const std::lock_guard lock(mutex_);
  for (const Line& line : waiting_)
    line.is_warning ? console_.warn(line.text) : console_.note("note: " + line.text);
  return !std::exchange(waiting_, {}).empty();
}

}  // namespace phasor::app
