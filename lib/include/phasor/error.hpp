#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace phasor {

enum class ErrorKind {
  usage,      ///< an option is wrong, whatever the data
  input,      ///< the data is damaged, unsupported or unfit for the operation
  too_large,  ///< the job does not fit the memory limit
  file,       ///< a file could not be opened, read or written
  backend,    ///< the back end is missing or cannot do the job
};

/// Names a cause whose remedy lies with the caller, who knows what its users can change. Each header declares
/// its own in the namespace phasor::codes. Where the sentence already holds the remedy, the code is empty.
struct Code {
  std::string_view name = {};

  bool operator==(const Code&) const = default;
};

/// Named values that a remedy may need. A code's comment lists them.
using Facts = std::vector<std::pair<std::string, std::string>>;

enum class Severity {
  note,     ///< says what was assumed or done; the result is right
  warning,  ///< the result may be wrong or incomplete
};

/// A sentence for people, with its code and facts for programs. It is a string, so that a listener that only
/// prints can take it as one.
struct Message : std::string {
  Message(const char* text) : std::string(text) {}
  Message(std::string text) : std::string(std::move(text)) {}
  Message(Code its_code, std::string text, Facts its_facts = {})
      : std::string(std::move(text)), code(its_code), facts(std::move(its_facts)) {}

  Code code;
  Facts facts;
  Severity severity = Severity::warning;
};

/// Receives the notes and warnings of a call. Options hold it as `notify`.
using Notify = std::function<void(const Message& message)>;

/// The one exception type that the library throws on purpose.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& cause, std::string subject = {})
      : std::runtime_error(cause), kind_(kind), subject_(std::move(subject)) {}
  Error(ErrorKind kind, Code code, const std::string& cause, Facts facts = {})
      : std::runtime_error(cause), kind_(kind), code_(code), facts_(std::move(facts)) {}

  ErrorKind kind() const { return kind_; }
  Code code() const { return code_; }
  const Facts& facts() const { return facts_; }
  Message message() const { return {code_, what(), facts_}; }
  /// The file that the error is about; empty when the thrower did not know it.
  const std::string& subject() const { return subject_; }

  Error with_subject(std::string subject) const {
    Error named = *this;
    named.subject_ = std::move(subject);
    return named;
  }

 private:
  ErrorKind kind_;
  Code code_;
  Facts facts_;
  std::string subject_;
};

/// Runs `work`, and names `subject` in any Error that does not name a file yet.
template <class Work>
auto about(const std::string& subject, Work&& work) -> decltype(work()) {
  try {
    return work();
  } catch (const Error& error) {
    if (!error.subject().empty()) throw;
    throw error.with_subject(subject);
  }
}

}  // namespace phasor
