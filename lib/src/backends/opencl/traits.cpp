#include "backends/opencl/traits.hpp"

#include <algorithm>
#include <bit>

namespace phasor::opencl {
namespace {

/// Enough warps to hide the latency of local memory, and few enough for several groups to share a compute
/// unit.
constexpr std::size_t largest_group = 256;
/// A job holds at most this many large buffers at once.
constexpr cl_ulong buffers_in_a_job = 10;
/// Kernels count the floats of a buffer in a signed 32-bit integer.
constexpr cl_ulong largest_buffer = cl_ulong{1} << 32;

std::size_t vector_width(cl_device_id device, cl_device_info what, cl_uint most) {
  return std::bit_floor(std::clamp<cl_uint>(device_value<cl_uint>(device, what), 1, most));
}

}  // namespace

DeviceTraits traits_of(cl_device_id device) {
  DeviceTraits traits;
  const auto type = device_value<cl_device_type>(device, CL_DEVICE_TYPE);
  if ((type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU) {
    // A CPU runs a group as a loop on one core, so its parallelism has to come from vectors.
    traits.float_lanes = vector_width(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, 8);
    traits.double_lanes = vector_width(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, 4);
  } else {
    traits.group = std::bit_floor(
        std::min(largest_group, device_value<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)));
  }
  traits.polar_lanes = vector_width(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, 16);
  traits.local_bytes = device_value<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  traits.buffer_limit = std::min(
      {device_value<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
       device_value<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE) / buffers_in_a_job, largest_buffer});
  traits.shares_memory = device_value<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE;
  traits.has_double = device_value<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  // Without it, the magnitude of (3, 4) need not be 5.
  if ((device_value<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    traits.build_options = "-cl-fp32-correctly-rounded-divide-sqrt";
  }
  return traits;
}

}  // namespace phasor::opencl
