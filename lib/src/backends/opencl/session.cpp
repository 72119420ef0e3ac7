#include "backends/opencl/session.hpp"

#include <chrono>

#include "backends/opencl/program.hpp"
#include "core/numeric.hpp"

namespace phasor::embedded {
extern const std::string_view fft_kernels;
extern const std::string_view polar_kernels;
}  // namespace phasor::embedded

namespace phasor::opencl {

Session::Session(const OpenClOptions& options)
    : device_(find_devices().at(options.device)),
      // A transform holds up to five buffers at once, and kernels index them with 32 bits.
      buffer_limit_(std::min<cl_ulong>(
          {options.buffer_limit, device_value<cl_ulong>(device_, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
           device_value<cl_ulong>(device_, CL_DEVICE_GLOBAL_MEM_SIZE) / 6, cl_ulong{1} << 32})),
      kernel_seconds_(options.kernel_seconds),
      context_(nullptr, api().clReleaseContext),
      queue_(nullptr, api().clReleaseCommandQueue),
      program_(nullptr, api().clReleaseProgram) {
  cl_int status = CL_SUCCESS;
  context_.reset(api().clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status));
  check(status, "open the device");
  queue_.reset(api().clCreateCommandQueue(context_.get(), device_, 0, &status));
  check(status, "open the device");
  program_.reset(build_program(context_.get(), device_,
                               std::string(embedded::fft_kernels).append(embedded::polar_kernels)));
}

Memory Session::allocate(std::size_t bytes) const {
  cl_int status = CL_SUCCESS;
  Memory memory(
      bytes > 0 ? api().clCreateBuffer(context_.get(), CL_MEM_READ_WRITE, bytes, nullptr, &status) : nullptr,
      api().clReleaseMemObject);
  check(status, "allocate a buffer");
  return memory;
}

Memory Session::upload(const void* data, std::size_t bytes) const {
  Memory memory = allocate(bytes);
  check(api().clEnqueueWriteBuffer(queue_.get(), memory.get(), CL_TRUE, 0, bytes, data, 0, nullptr, nullptr),
        "send the data");
  return memory;
}

void Session::download(const Memory& memory, void* out, std::size_t bytes) const {
  if (out != nullptr)
    check(api().clEnqueueReadBuffer(queue_.get(), memory.get(), CL_TRUE, 0, bytes, out, 0, nullptr, nullptr),
          "fetch the result");
}

cl_kernel Session::find_kernel(const std::string& name) {
  if (const auto found = kernels_.find(name); found != kernels_.end()) return found->second.get();
  cl_int status = CL_SUCCESS;
  Owned<cl_kernel> kernel(api().clCreateKernel(program_.get(), name.c_str(), &status), api().clReleaseKernel);
  check(status, "create the kernel " + name);
  return kernels_.emplace(name, std::move(kernel)).first->second.get();
}

void Session::set_argument(cl_kernel kernel, cl_uint index, std::size_t value) {
  const auto narrow = static_cast<cl_uint>(value);
  check(api().clSetKernelArg(kernel, index, sizeof narrow, &narrow), "set up a kernel");
}

void Session::set_argument(cl_kernel kernel, cl_uint index, const Memory& memory) {
  cl_mem handle = memory.get();
  check(api().clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&handle)),
        "set up a kernel");
}

void Session::launch(cl_kernel kernel, std::size_t count) const {
  // One group size for every launch, since some drivers compile again for each.
  std::size_t group = 0;
  check(api().clGetKernelWorkGroupInfo(kernel, device_, CL_KERNEL_WORK_GROUP_SIZE, sizeof group, &group,
                                       nullptr),
        "set up a kernel");
  group = std::min<std::size_t>(group, 128);
  const std::size_t total = divide_up(count, group) * group;
  const auto start = std::chrono::steady_clock::now();
  check(api().clEnqueueNDRangeKernel(queue_.get(), kernel, 1, nullptr, &total, &group, 0, nullptr, nullptr),
        "run a kernel");
  if (kernel_seconds_ == nullptr) return;
  check(api().clFinish(queue_.get()), "run a kernel");
  *kernel_seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace phasor::opencl
