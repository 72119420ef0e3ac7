#pragma once

#include <utility>

#include "phasor/error.hpp"

namespace phasor {

/// The one way that the library reports what is not fatal. It may have nobody to report to.
class Listener {
 public:
  Listener() = default;
  explicit Listener(Notify notify) : notes_(notify), warnings_(std::move(notify)) {}
  /// Reports to the options' `notify`, or to the `warn` or `note` that a program for release 1.1 has set.
  template <class Options>
  requires requires(Options options) { options.notify; }
  explicit Listener(const Options& options) : Listener(options.notify) {
    if constexpr (requires { options.warn; }) {
      if (options.warn) warnings_ = options.warn;
    }
    if constexpr (requires { options.note; }) {
      if (options.note) notes_ = options.note;
    }
  }

  /// Whether a check that only leads to a message is worth its time.
  explicit operator bool() const { return notes_ || warnings_; }

  void note(Message message) const {
    message.severity = Severity::note;
    (*this)(message);
  }
  void warn(Message message) const {
    message.severity = Severity::warning;
    (*this)(message);
  }
  /// Passes a message on as it is, so that a Listener can be the `notify` of an inner operation.
  void operator()(const Message& message) const {
    const Notify& notify = message.severity == Severity::note ? notes_ : warnings_;
    if (notify) notify(message);
  }

 private:
  Notify notes_;
  Notify warnings_;
};

}  // namespace phasor
