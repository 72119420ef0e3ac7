#pragma once

#include <memory>
#include <string>

namespace phasor::io {

class Source;

/// A whole file as it is. "-" is standard input.
std::string read_bytes(const std::string& path);

/// A copy of a pipe in a temporary file, which can be opened any number of times while this lives.
class SpooledPipe {
 public:
  /// "-" is standard input.
  explicit SpooledPipe(const std::string& pipe);
  ~SpooledPipe();

  std::string path() const;

 private:
  std::unique_ptr<Source> source_;
};

}  // namespace phasor::io
