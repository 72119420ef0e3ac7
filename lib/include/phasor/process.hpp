#pragma once

#include <cstddef>
#include <optional>

/// For programs: settings of the whole process, which the library never changes by itself.
namespace phasor::process {

/// A closed pipe ends the program quietly, a file size limit becomes a write error, and a fatal signal first
/// removes temporary files. With `keep_partial`, the first Ctrl-C only ends the input.
void handle_signals(bool keep_partial);
/// Whether that first Ctrl-C has come.
bool is_interrupted();

/// While one lives, a fatal signal waits, so that several outputs are replaced together.
class SignalDelay {
 public:
  SignalDelay();
  ~SignalDelay();
  SignalDelay(const SignalDelay&) = delete;
  SignalDelay& operator=(const SignalDelay&) = delete;
};

/// If standard input, output or error is closed, keeps a file that is opened later from taking its place and
/// receiving what was meant for the stream. Call it first.
void reserve_standard_streams();

/// Under a limit on address space, keeps threads from reserving it. Call it before starting any.
void fit_address_limit();

enum class Stream { output, error };

struct Window {
  std::size_t columns = 80;
  std::size_t rows = 24;
};

/// The present size of the terminal behind a stream, if it is one.
std::optional<Window> terminal_window(Stream stream);

}  // namespace phasor::process
