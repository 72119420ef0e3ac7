#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace phasor {

enum class ErrorKind {
  usage,      ///< an option is wrong, whatever the data
  input,      ///< the data is damaged, unsupported or unfit for the operation
  too_large,  ///< the job does not fit the memory limit
  file,       ///< a file could not be opened, read or written
  backend,    ///< the back end is missing or cannot do the job
};

/// The one exception type that the library throws on purpose.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& cause, std::string subject = {})
      : std::runtime_error(cause), kind_(kind), subject_(std::move(subject)) {}

  ErrorKind kind() const { return kind_; }
  /// The file that the error is about; empty when the thrower did not know it.
  const std::string& subject() const { return subject_; }

 private:
  ErrorKind kind_;
  std::string subject_;
};

/// Runs `work`, and names `subject` in any Error that does not name a file yet.
template <class Work>
auto about(const std::string& subject, Work&& work) -> decltype(work()) {
  try {
    return work();
  } catch (const Error& error) {
    if (!error.subject().empty()) throw;
    throw Error(error.kind(), error.what(), subject);
  }
}

}  // namespace phasor
