#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "phasor/error.hpp"
#include "present/console.hpp"

namespace phasor::app {

/// A job's notes and warnings, from any thread. They wait for the job to succeed, so that a failure is one
/// line.
class Messages {
 public:
  /// `subject` is the file that messages are about, unless they name another.
  Messages(Console& console, std::string subject) : console_(console), subject_(std::move(subject)) {}

  const std::string& subject() const { return subject_; }

  void note(const Message& message, const std::string& subject = {}) {
    add(subject, message, Severity::note);
  }
  void warn(const Message& message, const std::string& subject = {}) {
    add(subject, message, Severity::warning);
  }
  /// To hand to the library.
  Notify listener(const std::string& subject = {});

  /// Prints those that are waiting; false if there were none.
  bool flush();

 private:
  struct Line {
    std::string text;
    Severity severity;
  };

  void add(const std::string& subject, const Message& message, Severity severity);

  Console& console_;
  std::string subject_;
  std::mutex mutex_;
  std::set<std::string> said_;
  std::vector<Line> waiting_;
};

}  // namespace phasor::app
