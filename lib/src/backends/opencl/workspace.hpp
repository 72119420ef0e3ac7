#pragma once

#include <array>
#include <deque>
#include <type_traits>

#include "backends/opencl/session.hpp"
#include "core/numeric.hpp"
#include "phasor/function_ref.hpp"

namespace phasor::opencl {

/// A kernel's argument that stands for local memory.
struct LocalBytes {
  std::size_t size;
};

/// The buffers in which a job keeps what lies between its kernels.
enum class Scratch { ping, pong, spectrum, samples };

/// A queue with its buffers, for one piece of a job: send the inputs, say where the results go, run kernels,
/// then fetch and wait. Sending and running do not block. The buffers grow to the largest piece so far, and
/// are kept.
class Workspace {
 public:
  Workspace(Session& session, Owned<cl_command_queue> queue) : session_(session), queue_(std::move(queue)) {}
  /// Lets the device finish, since it may be working in the caller's memory.
  ~Workspace();

  /// With `pinned`, copies go through page-locked memory, which lets a driver run them beside kernels.
  void begin(bool pinned);

  /// Kernels may only read the result, and `data` must stay as it is until `wait`.
  cl_mem send(const void* data, std::size_t bytes);
  /// `fill` is called from several threads.
  cl_mem send(std::size_t rows, std::size_t row_bytes, FunctionRef<void(std::size_t row, void* out)> fill);
  template <class T>
  cl_mem send(const RowSource<T>& source, std::size_t first, std::size_t rows, std::size_t width) {
    if (source.data != nullptr && (source.stride == width || rows == 1))
      return send(source.data + first * source.stride, rows * width * sizeof(T));
    return send(rows, width * sizeof(T),
                [&](std::size_t row, void* out) { source.copy(first + row, width, static_cast<T*>(out)); });
  }

  /// A buffer whose rows will be in `out`, `stride` elements apart, after `wait`. Null if `out` is.
  template <class T>
  cl_mem receive(T* out, std::size_t rows, std::size_t width, std::size_t stride) {
    return receive_bytes({reinterpret_cast<std::byte*>(out), rows, width * sizeof(T), stride * sizeof(T)});
  }
  template <class T>
  cl_mem receive(T* out, std::size_t count) {
    return receive(out, 1, count, count);
  }

  /// Asking for more than before loses the contents.
  cl_mem scratch(Scratch which, std::size_t bytes);

  /// Integers and enumerations are passed as uint.
  template <class... Arguments>
  void run_groups(const Kernel& kernel, std::size_t groups, const Arguments&... arguments) {
    const std::lock_guard lock(*kernel.launching);
    cl_uint index = 0;
    (set_argument(kernel, index++, arguments), ...);
    launch(kernel, groups);
  }
  /// Runs an element-wise kernel, whose first parameter receives `count`.
  template <class... Arguments>
  void run(const Kernel& kernel, std::size_t count, const Arguments&... arguments) {
    run_groups(kernel, divide_up(count, group_span), count, arguments...);
  }

  /// Blocks until the kernels so far have run.
  void catch_up();
  void fetch();
  void wait();

 private:
  struct GrowingMemory {
    Memory memory;
    std::size_t size = 0;
  };

  /// What one input or result passes through.
  struct Port {
    GrowingMemory device;
    Buffer staging;
    GrowingMemory pinned;
    std::byte* pinned_bytes = nullptr;
  };

  struct HostRows {
    std::byte* data;
    std::size_t rows;
    std::size_t row_bytes;
    std::size_t stride;

    std::size_t bytes() const { return rows * row_bytes; }
  };

  struct Delivery {
    cl_mem from;
    /// Where the driver writes: the destination itself, or a port's staging memory.
    std::byte* landing;
    HostRows to;
  };

  /// Host memory that kernels use in place.
  struct Loan {
    Memory memory;
    std::span<const std::byte> bytes;
  };

  Port& next_port();
  cl_mem at_least(GrowingMemory& buffer, std::size_t bytes);
  std::byte* staging(Port& port, std::size_t bytes);
  void unpin(Port& port);
  cl_mem in_place(cl_mem_flags access, const void* data, std::size_t bytes);
  cl_mem upload(Port& port, const void* data, std::size_t bytes);
  cl_mem receive_bytes(const HostRows& to);
  void copy_out(const std::byte* from, const HostRows& to) const;
  void launch(const Kernel& kernel, std::size_t groups) const;

  template <class T>
  static void set_argument(const Kernel& kernel, cl_uint index, const T& value) {
    const auto set = [&](std::size_t size, const void* bytes) {
      check(api().clSetKernelArg(kernel.handle.get(), index, size, bytes), "set up a kernel");
    };
    if constexpr (std::is_same_v<T, LocalBytes>) {
      set(value.size, nullptr);
    } else if constexpr (std::is_same_v<T, Memory>) {
      set_argument(kernel, index, value.get());
    } else if constexpr (std::is_same_v<T, cl_mem>) {
      set(sizeof(cl_mem), static_cast<const void*>(&value));
    } else {
      const auto number = static_cast<std::conditional_t<std::is_floating_point_v<T>, T, cl_uint>>(value);
      set(sizeof number, &number);
    }
  }

  Session& session_;
  Owned<cl_command_queue> queue_;
  bool pinned_ = false;
  std::deque<Port> ports_;
  std::size_t ports_in_use_ = 0;
  std::array<GrowingMemory, 4> scratch_;
  std::vector<Loan> loans_;
  std::vector<Delivery> deliveries_;
};

}  // namespace phasor::opencl
