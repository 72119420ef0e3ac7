#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "backends/opencl/api.hpp"
#include "backends/opencl/opencl_backend.hpp"

namespace phasor::opencl {

class Workspace;

/// The elements that one group of an element-wise kernel covers: four turns for each of a GPU's 256 items.
inline constexpr std::size_t group_span = 1024;

/// A kernel's name, and what its program is made of. common.cl comes first.
struct KernelRecipe {
  std::string name;
  std::vector<std::string_view> sources;
  std::size_t lanes = 1;
  std::vector<std::pair<std::string_view, std::size_t>> constants = {};
};

struct Kernel {
  Owned<cl_kernel> handle;
  std::size_t group;
  /// A kernel remembers its arguments, so only one thread may set them and launch it at a time.
  std::unique_ptr<std::mutex> launching = std::make_unique<std::mutex>();
};

/// An open device, with the kernels that have been needed so far and the workspaces that are idle. Any thread
/// may use it.
class Session {
 public:
  Session(ThreadPool& pool, cl_device_id device, DeviceTraits traits);
  ~Session();

  ThreadPool& pool() const { return pool_; }
  const DeviceTraits& traits() const { return traits_; }

  /// Programs are built on first use, so a job waits only for its own, and fails only if one of those does.
  const Kernel& kernel(const KernelRecipe& recipe);

  Memory allocate(cl_mem_flags flags, std::size_t bytes, const void* host = nullptr) const;
  /// A read-only copy; none if there are no values.
  template <class Values>
  Memory table(const Values& values) const {
    if (values.size() == 0) return Memory();
    return allocate(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(*values.data()),
                    values.data());
  }

  /// An idle workspace, or a new one. Those that come back keep their buffers for the next job.
  std::unique_ptr<Workspace> borrow();
  void take_back(std::unique_ptr<Workspace> workspace);

 private:
  Kernel build_kernel(const KernelRecipe& recipe, const std::string& definitions, std::size_t group);

  ThreadPool& pool_;
  cl_device_id device_;
  DeviceTraits traits_;
  Owned<cl_context> context_;
  std::mutex mutex_;
  std::map<std::string, Owned<cl_program>> programs_;
  std::map<std::string, Kernel> kernels_;
  std::vector<std::unique_ptr<Workspace>> idle_;
};

}  // namespace phasor::opencl
