#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace phasor::opencl {

// clang-format off
#define PHASOR_OPENCL_CALLS(X) \
  X(clGetPlatformIDs) X(clGetDeviceIDs) X(clGetDeviceInfo) \
  X(clCreateContext) X(clReleaseContext) X(clCreateCommandQueue) \
  X(clReleaseCommandQueue) X(clCreateProgramWithSource) X(clCreateProgramWithBinary) \
  X(clBuildProgram) X(clGetProgramInfo) X(clGetProgramBuildInfo) \
  X(clReleaseProgram) X(clCreateKernel) X(clGetKernelWorkGroupInfo) \
  X(clSetKernelArg) X(clReleaseKernel) X(clCreateBuffer) \
  X(clReleaseMemObject) X(clEnqueueWriteBuffer) X(clEnqueueReadBuffer) \
  X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) X(clEnqueueNDRangeKernel) \
  X(clFlush) X(clFinish)
// clang-format on

/// OpenCL's entry points. They are loaded on first use, so that the program starts without the library.
struct Api {
#define PHASOR_DECLARE_CALL(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  PHASOR_OPENCL_CALLS(PHASOR_DECLARE_CALL)
#undef PHASOR_DECLARE_CALL
};

/// Only to be called once find_devices has found one.
const Api& api();

/// Graphics processors first. Empty without a library or a driver.
const std::vector<cl_device_id>& find_devices();

std::string device_text(cl_device_id device, cl_device_info what);

/// Throws ErrorKind::backend, with the cause, unless `status` is success.
void check(cl_int status, std::string_view action);

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int(CL_API_CALL*)(Handle)>;

/// A buffer on the device, or none.
struct Memory : Owned<cl_mem> {
  Memory() : Memory(nullptr) {}
  explicit Memory(cl_mem buffer) : Owned<cl_mem>(buffer, api().clReleaseMemObject) {}
};

template <class T>
T device_value(cl_device_id device, cl_device_info what) {
  T value{};
  check(api().clGetDeviceInfo(device, what, sizeof value, &value, nullptr), "describe the device");
  return value;
}

}  // namespace phasor::opencl
