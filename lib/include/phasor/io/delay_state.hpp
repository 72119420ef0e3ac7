#pragma once

#include <memory>
#include <string>

#include "phasor/array.hpp"

namespace phasor::io {

class Descriptor;

/// The NPY file in which a delay keeps its pending samples between runs. While this object lives, no other on
/// the machine can be made for the same file, so keep it until the new state is committed. Write that with
/// write_npy to a durable Sink, and commit it after the outputs.
class DelayStateFile {
 public:
  /// Throws ErrorKind::file if another run holds the file.
  explicit DelayStateFile(std::string path);
  ~DelayStateFile();

  const std::string& path() const { return path_; }
  /// The samples that an earlier run left pending, or zeros if the file does not exist. The file holds values
  /// of `type` times `scale`.
  AnyArray load(ElementType type, const Shape& shape, double scale = 1) const;

 private:
  std::string path_;
  std::unique_ptr<Descriptor> lock_;
};

}  // namespace phasor::io
