#include "phasor/memory.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>

#include "phasor/error.hpp"
#include "phasor/text.hpp"
#include "platform/machine.hpp"
#include "platform/mapping.hpp"

namespace phasor {
namespace {

/// Jobs below this size start without asking the kernel what is free.
constexpr double always_available = 16 << 20;

constexpr std::align_val_t buffer_alignment{64};

std::atomic<std::size_t> chosen_limit{0};
std::atomic<std::size_t> bytes_in_use{0};

bool is_mapped([[maybe_unused]] std::size_t size) {
#ifdef PHASOR_SANITIZE
  return false;  // AddressSanitizer guards only the heap
#else
  return size >= huge_page;
#endif
}

void require_within_limit(double needed) {
  std::size_t limit = chosen_limit;
  if (limit == 0) {
    if (needed <= always_available) return;
    static const std::size_t obtainable = obtainable_memory();
    limit = obtainable;
  }
  if (needed <= static_cast<double>(limit)) return;
  throw Error(ErrorKind::too_large, codes::over_memory_limit,
              "the job needs at least " + format_bytes(needed) + " of memory, over the limit of " +
                  format_bytes(static_cast<double>(limit)));
}

/// Checks and counts in one step, so that two threads cannot both take the last of the memory.
void claim_memory(std::size_t size) {
  std::size_t in_use = bytes_in_use;
  do {
    require_within_limit(static_cast<double>(size) + static_cast<double>(in_use));
  } while (!bytes_in_use.compare_exchange_weak(in_use, in_use + size));
}

/// Gives back what was claimed.
[[noreturn]] void refuse_allocation(std::size_t claimed) {
  throw Error(ErrorKind::too_large, "the job needs at least " +
                                        format_bytes(static_cast<double>(bytes_in_use.fetch_sub(claimed))) +
                                        " of memory, and the system refused it; use less of the input, or "
                                        "raise the process's memory limit");
}

}  // namespace

void set_memory_limit(std::size_t bytes) { chosen_limit = bytes; }

void require_memory(double bytes) { require_within_limit(bytes + static_cast<double>(bytes_in_use)); }

Buffer::Buffer(std::size_t size) {
  if (size == 0) return;
  claim_memory(size);
  void* memory = is_mapped(size) ? map_pages(size) : ::operator new(size, buffer_alignment, std::nothrow);
  if (memory == nullptr) refuse_allocation(size);
  data_ = static_cast<std::byte*>(memory);
  size_ = size;
}

Buffer::~Buffer() {
  bytes_in_use -= size_;
  if (is_mapped(size_)) {
    unmap_pages(data_, size_);
  } else {
    ::operator delete(data_, buffer_alignment);
  }
}

void Buffer::resize(std::size_t size) {
  if (size == size_) return;
  if (!is_mapped(size) || !is_mapped(size_)) {
    Buffer resized(size);
    if (size > 0 && size_ > 0) std::memcpy(resized.data_, data_, std::min(size, size_));
    swap(resized);
    return;
  }
  const std::size_t kept = std::min(size, size_);
  if (size > kept) claim_memory(size - kept);
  void* moved = remap_pages(data_, size_, size);
  if (moved == nullptr) refuse_allocation(size - kept);
  bytes_in_use -= size_ - kept;
  data_ = static_cast<std::byte*>(moved);
  size_ = size;
}

}  // namespace phasor
