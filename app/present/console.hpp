#pragma once

#include <chrono>
#include <exception>
#include <mutex>
#include <optional>
#include <string>

namespace phasor::app {

/// Standard error, for any thread. Text is made harmless to a terminal first.
class Console {
 public:
  explicit Console(bool quiet = false);
  ~Console();

  /// -q silences notes.
  void note(const std::string& message);
  void warn(const std::string& message);
  /// Prints the error and returns its exit code.
  int report(const std::exception_ptr& failure);

  /// Shown on a terminal, after a second. `total` may be unknown.
  void progress(double done, std::optional<double> total, const std::string& unit);
  void clear_progress();
  /// For good, when something else takes over the terminal.
  void end_progress();

 private:
  using Clock = std::chrono::steady_clock;

  void print(const std::string& line);

  bool quiet_;
  bool shows_progress_;
  std::mutex mutex_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point next_update_ = started_ + std::chrono::seconds(1);
  bool has_bar_ = false;
};

}  // namespace phasor::app
