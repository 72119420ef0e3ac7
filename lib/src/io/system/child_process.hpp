#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/system/source.hpp"

namespace phasor::io {

/// Another program, started without a shell. It is ended when this object goes, and by the broken pipe if we
/// die first.
class ChildProcess {
 public:
  /// The first word is looked for on the PATH. Null if it is not there.
  static std::unique_ptr<ChildProcess> start(const std::vector<std::string>& command,
                                             const Descriptor& input);

  ChildProcess(int id, Descriptor output, Descriptor errors)
      : id_(id), output_(std::move(output)), errors_(std::move(errors)) {}
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  Source& output() { return output_; }
  /// Whether it ended well.
  bool wait();
  /// The beginning of what it wrote to standard error.
  std::string errors() const;

 private:
  /// 0 once it has been waited for.
  int id_;
  Source output_;
  Descriptor errors_;
};

}  // namespace phasor::io
