#pragma once

#include <cstdint>
#include <functional>

#include "backends/backend.hpp"

namespace phasor::opencl {

/// What the back end needs to know of a device. Everything that differs between devices follows from it.
struct DeviceTraits {
  /// The work items of a group, a power of two.
  std::size_t group = 1;
  /// The values that a work item handles at once: in a transform, in one of doubles, and in magnitude/phase.
  std::size_t float_lanes = 1;
  std::size_t double_lanes = 1;
  std::size_t polar_lanes = 1;
  std::size_t local_bytes = 0;
  /// The bytes that one buffer may have.
  std::size_t buffer_limit = 0;
  /// Whether kernels can work in the caller's memory, so that nothing needs copying.
  bool shares_memory = false;
  bool has_double = false;
  std::string build_options;
};

/// `adjust` may change the traits, to run one device as if it were another.
std::unique_ptr<Backend> make_backend(ThreadPool& pool, std::size_t device,
                                      const std::function<void(DeviceTraits&)>& adjust = {});

}  // namespace phasor::opencl
