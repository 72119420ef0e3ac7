#pragma once

#include <map>
#include <memory>
#include <string>

#include "backends/opencl/api.hpp"
#include "backends/opencl/opencl_backend.hpp"

namespace phasor::opencl {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int(CL_API_CALL*)(Handle)>;
using Memory = Owned<cl_mem>;

/// A device with its queue and the compiled kernels.
class Session {
 public:
  explicit Session(const OpenClOptions& options);

  /// The bytes that one buffer may have.
  std::size_t buffer_limit() const { return buffer_limit_; }

  /// Null if `bytes` is 0.
  Memory allocate(std::size_t bytes) const;
  Memory upload(const void* data, std::size_t bytes) const;
  /// Does nothing if `out` is null.
  void download(const Memory& memory, void* out, std::size_t bytes) const;

  /// Runs `count` work items. The kernel's first parameter receives that count; sizes are passed as uint.
  template <class... Arguments>
  void run(const std::string& name, std::size_t count, const Arguments&... arguments) {
    cl_kernel kernel = find_kernel(name);
    cl_uint index = 0;
    set_argument(kernel, index++, count);
    (set_argument(kernel, index++, arguments), ...);
    launch(kernel, count);
  }

 private:
  cl_kernel find_kernel(const std::string& name);
  static void set_argument(cl_kernel kernel, cl_uint index, std::size_t value);
  static void set_argument(cl_kernel kernel, cl_uint index, const Memory& memory);
  void launch(cl_kernel kernel, std::size_t count) const;

  cl_device_id device_;
  std::size_t buffer_limit_;
  double* kernel_seconds_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  Owned<cl_program> program_;
  std::map<std::string, Owned<cl_kernel>> kernels_;
};

}  // namespace phasor::opencl
