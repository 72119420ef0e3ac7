#include "backends/opencl/api.hpp"

#include <algorithm>
#include <optional>

#include "phasor/engine.hpp"
#include "platform/shared_library.hpp"

namespace phasor::opencl {
namespace {

std::optional<Api> load() {
  const SharedLibrary library(opencl_library);
  Api calls;
  bool complete = true;
#define PHASOR_LOAD_CALL(name) complete = complete && library.find(#name, calls.name);
  PHASOR_OPENCL_CALLS(PHASOR_LOAD_CALL)
#undef PHASOR_LOAD_CALL
  return complete ? std::optional(calls) : std::nullopt;
}

const std::optional<Api>& loaded() {
  static const std::optional<Api> calls = load();
  return calls;
}

std::vector<cl_device_id> enumerate() {
  cl_uint count = 0;
  if (!loaded() || api().clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check(api().clGetPlatformIDs(count, platforms.data(), nullptr), "list the drivers");
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    if (api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0)
      continue;
    devices.resize(devices.size() + count);
    check(
        api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &devices[devices.size() - count], nullptr),
        "list the devices");
  }
  std::stable_partition(devices.begin(), devices.end(), [](cl_device_id device) {
    return (device_value<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  });
  return devices;
}

const char* cause_of(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_FOUND:
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
      return "the driver has no compiler";
    case CL_BUILD_PROGRAM_FAILURE:
      return "the driver could not compile them";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
      return "the device is out of memory";
    case CL_OUT_OF_RESOURCES:
      return "the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY:
      return "the driver is out of memory";
    default:
      return "the driver refused";
  }
}

}  // namespace

const Api& api() { return loaded().value(); }

const std::vector<cl_device_id>& find_devices() {
  static const std::vector<cl_device_id> devices = enumerate();
  return devices;
}

std::string device_text(cl_device_id device, cl_device_info what) {
  std::string text(1024, '\0');
  check(api().clGetDeviceInfo(device, what, text.size() - 1, text.data(), nullptr), "describe the device");
  text.resize(text.find('\0'));
  return text;
}

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  throw Error(ErrorKind::backend, codes::beyond_backend,
              "OpenCL could not " + std::string(action) + ": " + cause_of(status) + " (error " +
                  std::to_string(status) + ")");
}

}  // namespace phasor::opencl
