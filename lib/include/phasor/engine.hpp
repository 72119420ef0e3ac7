#pragma once

#include <memory>
#include <string>
#include <vector>

#include "phasor/error.hpp"

namespace phasor {

class Backend;
class ThreadPool;

struct EngineOptions {
  /// "auto", or one of backend_names(). "auto" stays on the CPU.
  std::string backend = "auto";
  /// A Device's index, or part of its name. Empty picks the best one.
  std::string device = {};
  /// 0 uses every core that the process may use. Results do not depend on it.
  unsigned threads = 0;
};

/// Where operations run: a back end, its tables and its threads. Keep one for many calls, and use it from one
/// thread at a time; only the plans of fft.hpp may share it. Throws ErrorKind::backend if the back end or
/// device is unavailable.
class Engine {
 public:
  explicit Engine(const EngineOptions& options = {});
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// For the library's own use; these types are not part of the public interface.
  Backend& backend() const { return *backend_; }
  Backend& double_precision_backend() const { return *backend_; }
  ThreadPool& pool() const { return *pool_; }

 private:
  std::unique_ptr<ThreadPool> pool_;
  std::unique_ptr<Backend> backend_;
};

/// A SIMD instruction set or an OpenCL device.
struct Device {
  std::string backend;
  std::size_t index = 0;  ///< within its back end; 0 is the default
  std::string name;
};

std::vector<std::string> backend_names();
/// The devices of these back ends that this machine can run.
std::vector<Device> list_devices(const std::vector<std::string>& names = backend_names());
/// The cores that the affinity mask and the cgroup's quota allow.
unsigned usable_cores();

}  // namespace phasor

namespace phasor::codes {
/// EngineOptions::device matches nothing.
inline constexpr Code no_such_device{"no_such_device"};
/// This back end or device cannot do the job, but the default one can.
inline constexpr Code beyond_backend{"beyond_backend"};
}  // namespace phasor::codes
