#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "phasor/io/input.hpp"
#include "phasor/io/pages.hpp"

namespace phasor::app {

/// One file under --page each. Its jobs share a reader, since finding a page afresh means passing all before
/// it.
class Stack {
 public:
  /// The path is not a pipe.
  Stack(std::string path, const io::ReadOptions& options);

  /// A file that cannot be read has one page, whose job fails.
  std::size_t count() const { return count_; }
  /// From any thread. All calls give the same options, but for their listeners.
  io::Data read(std::size_t page, const io::ReadOptions& options);

 private:
  std::string path_;
  std::size_t count_ = 1;

  std::mutex mutex_;
  std::optional<io::Input> input_;
  std::unique_ptr<io::PageReader> reader_;
  /// Those of the call that holds the mutex.
  const io::ReadOptions* caller_ = nullptr;
  std::size_t pages_read_ = 0;
};

}  // namespace phasor::app
