#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "phasor/render/terminal.hpp"

namespace phasor::app {

/// Empty if the variable is not set.
std::string environment(const char* name);

/// Standard output's present size and its abilities, if it is a terminal.
std::optional<render::Terminal> output_terminal();

void print_to_stdout(const std::string& text);

/// A terminal view that takes the place of the one before it. It changes no setting of the terminal, so an
/// interruption leaves nothing to restore.
class LiveScreen {
 public:
  /// Whether the last view has stood long enough for another to be worth drawing.
  bool is_due() const { return Clock::now() >= due_; }
  bool has_drawn() const { return lines_ > 0; }
  /// `view` was made for `terminal`.
  void draw(const std::string& view, const render::Terminal& terminal);
  /// Something else was printed, so the next view starts below it.
  void abandon() { lines_ = 0; }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{100};

  Clock::time_point due_;
  render::Terminal terminal_;
  std::size_t lines_ = 0;
};

}  // namespace phasor::app
