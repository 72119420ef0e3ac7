#pragma once

#include <functional>
#include <memory>

#include "backends/opencl/opencl_backend.hpp"

namespace phasor::testing {

using opencl::DeviceTraits;

/// The first OpenCL device, run as if it had other traits.
struct Imitation {
  explicit Imitation(const std::function<void(DeviceTraits&)>& adjust)
      : backend(opencl::make_backend(pool, 0, adjust)) {}

  ThreadPool pool{2};
  std::unique_ptr<Backend> backend;
};

inline void across_a_narrow_bus(DeviceTraits& traits) {
  traits.shares_memory = false;
  traits.buffer_limit = 8192;
}

}  // namespace phasor::testing
