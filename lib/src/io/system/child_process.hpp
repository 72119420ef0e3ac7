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
  /// Its exit status, or as in a shell, `signalled` plus the number of the signal that ended it.
  int wait();
  static constexpr int signalled = 128;
  /// What it has written to standard error since the last call.
  std::string new_errors();

 private:
  /// 0 once it has been waited for.
  int id_;
  Source output_;
  Descriptor errors_;
  std::uint64_t errors_read_ = 0;
};

}  // namespace phasor::io
