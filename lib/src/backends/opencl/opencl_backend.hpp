#pragma once

#include "backends/backend.hpp"

namespace phasor::opencl {

struct OpenClOptions {
  std::size_t device = 0;
  /// Lowers the device's own limit on a buffer's bytes.
  std::size_t buffer_limit = SIZE_MAX;
  /// If set, the time in kernels alone is added here.
  double* kernel_seconds = nullptr;
};

std::unique_ptr<Backend> make_backend(const OpenClOptions& options);

}  // namespace phasor::opencl
