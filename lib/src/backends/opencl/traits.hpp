#pragma once

#include "backends/opencl/api.hpp"
#include "backends/opencl/opencl_backend.hpp"

namespace phasor::opencl {

DeviceTraits traits_of(cl_device_id device);

}  // namespace phasor::opencl
