#pragma once

#include <cstddef>
#include <utility>

#include "phasor/error.hpp"

namespace phasor {

/// Caps the bytes that all Buffers of the process hold together. 0 restores the default: what the
/// machine, the cgroup and the resource limits allow.
void set_memory_limit(std::size_t bytes);

/// Throws ErrorKind::too_large unless `bytes` more would fit. A double, so that estimates cannot wrap.
void require_memory(double bytes);

/// Uninitialised, 64-byte aligned storage that counts against the memory limit.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size);
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer();

  /// Keeps the contents. Large buffers are remapped, not copied.
  void resize(std::size_t size);

  std::byte* data() { return data_; }
  const std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace phasor

namespace phasor::codes {
/// The job does not fit the limit of set_memory_limit.
inline constexpr Code over_memory_limit{"over_memory_limit"};
}  // namespace phasor::codes
