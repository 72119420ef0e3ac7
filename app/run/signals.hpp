#pragma once

namespace phasor::app {

/// A closed pipe ends the program quietly, a file size limit becomes a write error, and a fatal signal first
/// removes temporary files. With `keep_partial`, the first Ctrl-C only ends the input.
void handle_signals(bool keep_partial);

/// While one lives, a fatal signal waits, so that a job's outputs are replaced together.
class SignalDelay {
 public:
  SignalDelay();
  ~SignalDelay();
  SignalDelay(const SignalDelay&) = delete;
  SignalDelay& operator=(const SignalDelay&) = delete;
};

}  // namespace phasor::app
