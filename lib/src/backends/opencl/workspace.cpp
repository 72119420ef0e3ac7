#include "backends/opencl/workspace.hpp"

#include <algorithm>
#include <cstring>

namespace phasor::opencl {
namespace {

/// Kernels read complex doubles as one aligned vector.
constexpr std::uintptr_t widest_element = 16;
/// The bytes of a copy that are worth handing to a thread.
constexpr std::size_t copy_grain = 256 << 10;

}  // namespace

Workspace::~Workspace() {
  for (Port& port : ports_) unpin(port);
  api().clFinish(queue_.get());
}

void Workspace::begin(bool pinned) {
  pinned_ = pinned;
  ports_in_use_ = 0;
}

Workspace::Port& Workspace::next_port() {
  if (ports_in_use_ == ports_.size()) ports_.emplace_back();
  return ports_[ports_in_use_++];
}

cl_mem Workspace::at_least(GrowingMemory& buffer, std::size_t bytes) {
  if (buffer.size < bytes) {
    buffer = {};
    // This flag also makes a CPU's driver allocate at once, where it can still report a failure.
    const cl_mem_flags place = session_.traits().shares_memory ? CL_MEM_ALLOC_HOST_PTR : 0;
    buffer = {session_.allocate(CL_MEM_READ_WRITE | place, bytes), bytes};
  }
  return buffer.memory.get();
}

cl_mem Workspace::scratch(Scratch which, std::size_t bytes) {
  return at_least(scratch_.at(static_cast<std::size_t>(which)), bytes);
}

std::byte* Workspace::staging(Port& port, std::size_t bytes) {
  if (!pinned_) {
    if (port.staging.size() < bytes) {
      port.staging = {};
      port.staging = Buffer(bytes);
    }
    return port.staging.data();
  }
  if (port.pinned.size < bytes) {
    unpin(port);
    Memory memory = session_.allocate(CL_MEM_ALLOC_HOST_PTR, bytes);
    cl_int status = CL_SUCCESS;
    void* mapped = api().clEnqueueMapBuffer(queue_.get(), memory.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                            0, bytes, 0, nullptr, nullptr, &status);
    check(status, "lock memory for copies");
    port.pinned = {std::move(memory), bytes};
    port.pinned_bytes = static_cast<std::byte*>(mapped);
  }
  return port.pinned_bytes;
}

void Workspace::unpin(Port& port) {
  if (port.pinned.memory)
    api().clEnqueueUnmapMemObject(queue_.get(), port.pinned.memory.get(), port.pinned_bytes, 0, nullptr,
                                  nullptr);
  port.pinned = {};
}

/// Null if the device cannot work there.
cl_mem Workspace::in_place(cl_mem_flags access, const void* data, std::size_t bytes) {
  const std::span wanted(static_cast<const std::byte*>(data), bytes);
  // OpenCL leaves buffers on overlapping host memory undefined.
  const auto overlaps = [&](const Loan& loan) {
    const std::less<> before;
    return before(wanted.data(), loan.bytes.data() + loan.bytes.size()) &&
           before(loan.bytes.data(), wanted.data() + wanted.size());
  };
  if (!session_.traits().shares_memory || reinterpret_cast<std::uintptr_t>(data) % widest_element != 0 ||
      std::ranges::any_of(loans_, overlaps)) {
    return nullptr;
  }
  loans_.push_back({session_.allocate(access | CL_MEM_USE_HOST_PTR, bytes, data), wanted});
  return loans_.back().memory.get();
}

cl_mem Workspace::upload(Port& port, const void* data, std::size_t bytes) {
  if (cl_mem same = in_place(CL_MEM_READ_ONLY, data, bytes)) return same;
  cl_mem buffer = at_least(port.device, bytes);
  check(api().clEnqueueWriteBuffer(queue_.get(), buffer, CL_FALSE, 0, bytes, data, 0, nullptr, nullptr),
        "send the data");
  return buffer;
}

cl_mem Workspace::send(const void* data, std::size_t bytes) {
  Port& port = next_port();
  if (!pinned_) return upload(port, data, bytes);
  std::byte* staged = staging(port, bytes);
  copy_out(static_cast<const std::byte*>(data), {staged, 1, bytes, bytes});
  return upload(port, staged, bytes);
}

cl_mem Workspace::send(std::size_t rows, std::size_t row_bytes,
                       FunctionRef<void(std::size_t row, void* out)> fill) {
  Port& port = next_port();
  std::byte* staged = staging(port, rows * row_bytes);
  session_.pool().for_ranges(rows, divide_up(copy_grain, row_bytes), [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) fill(row, staged + row * row_bytes);
  });
  return upload(port, staged, rows * row_bytes);
}

cl_mem Workspace::receive_bytes(const HostRows& to) {
  if (to.data == nullptr) return nullptr;
  Port& port = next_port();
  const bool direct = !pinned_ && (to.rows == 1 || to.stride == to.row_bytes);
  std::byte* landing = direct ? to.data : staging(port, to.bytes());
  cl_mem buffer = in_place(CL_MEM_READ_WRITE, landing, to.bytes());
  if (buffer == nullptr) buffer = at_least(port.device, to.bytes());
  deliveries_.push_back({buffer, landing, to});
  return buffer;
}

void Workspace::copy_out(const std::byte* from, const HostRows& to) const {
  session_.pool().for_ranges(to.bytes(), copy_grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t count = 0; begin < end; begin += count) {
      const std::size_t within = begin % to.row_bytes;
      count = std::min(end - begin, to.row_bytes - within);
      std::memcpy(to.data + begin / to.row_bytes * to.stride + within, from + begin, count);
    }
  });
}

void Workspace::launch(const Kernel& kernel, std::size_t groups) const {
  const std::size_t items = groups * kernel.group;
  check(api().clEnqueueNDRangeKernel(queue_.get(), kernel.handle.get(), 1, nullptr, &items, &kernel.group, 0,
                                     nullptr, nullptr),
        "run a kernel");
}

void Workspace::fetch() {
  // Reading a buffer into the memory that it lives in copies nothing, but makes the device's writes visible.
  for (const Delivery& delivery : deliveries_) {
    check(api().clEnqueueReadBuffer(queue_.get(), delivery.from, CL_FALSE, 0, delivery.to.bytes(),
                                    delivery.landing, 0, nullptr, nullptr),
          "fetch the result");
  }
  check(api().clFlush(queue_.get()), "start the job");
}

void Workspace::catch_up() { check(api().clFinish(queue_.get()), "finish the job"); }

void Workspace::wait() {
  catch_up();
  loans_.clear();
  for (const Delivery& delivery : deliveries_) {
    if (delivery.landing != delivery.to.data) copy_out(delivery.landing, delivery.to);
  }
  deliveries_.clear();
}

}  // namespace phasor::opencl
