#include "backends/opencl/session.hpp"

#include <bit>

#include "backends/opencl/program.hpp"
#include "backends/opencl/sources.hpp"
#include "backends/opencl/workspace.hpp"
#include "phasor/text.hpp"

namespace phasor::opencl {
namespace {

std::string macro_line(std::string_view name, std::size_t value) {
  return "#define " + std::string(name) + " " + std::to_string(value) + "\n";
}

}  // namespace

Session::Session(ThreadPool& pool, cl_device_id device, DeviceTraits traits)
    : pool_(pool), device_(device), traits_(std::move(traits)), context_(nullptr, api().clReleaseContext) {
  cl_int status = CL_SUCCESS;
  context_.reset(api().clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status));
  check(status, "open the device");
}

Session::~Session() = default;

const Kernel& Session::kernel(const KernelRecipe& recipe) {
  std::string definitions = macro_line("LANES", recipe.lanes) + macro_line("SPAN", group_span) +
                            "#define WIDE(name) name" +
                            (recipe.lanes > 1 ? "##" + std::to_string(recipe.lanes) : "") + "\n";
  for (const auto& [name, value] : recipe.constants) definitions += macro_line(name, value);
  const std::string key = recipe.name + definitions;
  const std::lock_guard lock(mutex_);
  if (const auto found = kernels_.find(key); found != kernels_.end()) return found->second;
  return kernels_.emplace(key, build_kernel(recipe, definitions, traits_.group)).first->second;
}

Kernel Session::build_kernel(const KernelRecipe& recipe, const std::string& definitions, std::size_t group) {
  std::string source = macro_line("GROUP", group) + definitions + std::string(embedded::common_kernels);
  for (const std::string_view part : recipe.sources) source += part;
  if (!programs_.contains(source))
    programs_.emplace(source, build_program(context_.get(), device_, source, traits_.build_options));
  cl_int status = CL_SUCCESS;
  Owned<cl_kernel> kernel(api().clCreateKernel(programs_.at(source).get(), recipe.name.c_str(), &status),
                          api().clReleaseKernel);
  check(status, "create the kernel " + recipe.name);
  // A kernel that needs many registers may allow a smaller group than the device does.
  std::size_t allowed = 0;
  check(api().clGetKernelWorkGroupInfo(kernel.get(), device_, CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed,
                                       &allowed, nullptr),
        "describe the kernel " + recipe.name);
  if (allowed > 0 && allowed < group) return build_kernel(recipe, definitions, std::bit_floor(allowed));
  return {std::move(kernel), group};
}

Memory Session::allocate(cl_mem_flags flags, std::size_t bytes, const void* host) const {
  cl_int status = CL_SUCCESS;
  Memory memory(api().clCreateBuffer(context_.get(), flags, bytes, const_cast<void*>(host), &status));
  if (status != CL_SUCCESS) check(status, "allocate " + format_bytes(static_cast<double>(bytes)));
  return memory;
}

std::unique_ptr<Workspace> Session::borrow() {
  const std::lock_guard lock(mutex_);
  if (!idle_.empty()) {
    std::unique_ptr<Workspace> workspace = std::move(idle_.back());
    idle_.pop_back();
    return workspace;
  }
  cl_int status = CL_SUCCESS;
  Owned<cl_command_queue> queue(api().clCreateCommandQueue(context_.get(), device_, 0, &status),
                                api().clReleaseCommandQueue);
  check(status, "open a queue");
  return std::make_unique<Workspace>(*this, std::move(queue));
}

void Session::take_back(std::unique_ptr<Workspace> workspace) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(workspace));
}

}  // namespace phasor::opencl
