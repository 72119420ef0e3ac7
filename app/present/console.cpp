#include "present/console.hpp"

#include <cmath>
#include <cstdio>
#include <utility>

#include "phasor/error.hpp"
#include "phasor/process.hpp"
#include "phasor/text.hpp"
#include "present/advice.hpp"
#include "present/screen.hpp"

namespace phasor::app {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

int exit_code_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::usage:
      return 2;
    case ErrorKind::file:
      return 4;
    case ErrorKind::backend:
      return 5;
    default:
      return 3;
  }
}

std::string clock_time(double seconds) {
  const long whole = std::lround(seconds);
  return std::to_string(whole / 60) + (whole % 60 < 10 ? ":0" : ":") + std::to_string(whole % 60);
}

}  // namespace

Console::Console(bool quiet)
    : quiet_(quiet),
      shows_progress_(!quiet && process::terminal_window(process::Stream::error) &&
                      environment("TERM") != "dumb") {}

Console::~Console() { clear_progress(); }

void Console::print(const std::string& line) {
  const std::lock_guard lock(mutex_);
  std::fputs(
      ((std::exchange(has_bar_, false) ? erase_line : "") + ("phasor: " + printable(line)) + "\n").c_str(),
      stderr);
}

void Console::note(const std::string& message) {
  if (!quiet_) print(message);
}

void Console::warn(const std::string& message) { print("warning: " + message); }

int Console::report(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    print((error.subject().empty() ? "" : error.subject() + ": ") + advised(error.message()));
    return exit_code_of(error.kind());
  } catch (const std::bad_alloc&) {
    print("out of memory; use less of the input, or raise the process's memory limit");
    return exit_code_of(ErrorKind::too_large);
  } catch (const std::exception& error) {
    print(std::string("internal error: ") + error.what() +
          "; this is a bug, please report it with the command");
    return 70;
  }
}

void Console::progress(double done, std::optional<double> total, const std::string& unit) {
  if (!shows_progress_) return;
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (now < next_update_ || done <= 0) return;
  next_update_ = now + std::chrono::milliseconds(100);
  const double rate = done / std::chrono::duration<double>(now - started_).count();
  std::string line = std::to_string(std::lround(done));
  if (total && *total >= done) {
    constexpr std::size_t width = 24;
    const auto filled = static_cast<std::size_t>(width * done / *total);
    line = "[" + std::string(filled, '#') + std::string(width - filled, '.') + "] " + line + "/" +
           std::to_string(std::lround(*total));
  }
  line += " " + unit + ", " + rounded(rate, 3) + " a second";
  if (total && *total >= done) line += ", " + clock_time((*total - done) / rate) + " left";
  const process::Window window = process::terminal_window(process::Stream::error).value_or(process::Window{});
  std::fputs((erase_line + line.substr(0, window.columns - 1)).c_str(), stderr);
  has_bar_ = true;
}

void Console::end_progress() {
  shows_progress_ = false;
  clear_progress();
}

void Console::clear_progress() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(has_bar_, false)) std::fputs(erase_line, stderr);
}

}  // namespace phasor::app
