#pragma once

#include "backends/opencl/api.hpp"

namespace phasor::opencl {

/// Compiles `source`, or loads what an earlier run compiled for the same device and driver from the user's
/// cache.
Owned<cl_program> build_program(cl_context context, cl_device_id device, const std::string& source,
                                const std::string& options);

}  // namespace phasor::opencl
