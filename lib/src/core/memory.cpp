#include "phasor/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "core/machine.hpp"
#include "core/text.hpp"
#include "phasor/error.hpp"

namespace phasor {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
/// Jobs below this size start without asking the kernel what is free.
constexpr double always_available = 16 << 20;

std::atomic<std::size_t> chosen_limit{0};
std::atomic<std::size_t> bytes_in_use{0};

bool is_mapped([[maybe_unused]] std::size_t size) {
#ifdef PHASOR_SANITIZE
  return false;  // AddressSanitizer guards only the heap
#else
  return size >= huge_page;
#endif
}

std::size_t mapped_size(std::size_t size) { return (size + huge_page - 1) / huge_page * huge_page; }

[[noreturn]] void refuse_allocation(std::size_t size) {
  throw Error(ErrorKind::too_large, "the job needs at least " +
                                        format_bytes(static_cast<double>(bytes_in_use + size)) +
                                        " of memory, and the system refused it; use less of the input, or "
                                        "raise the process's memory limit");
}

/// Huge pages make a large buffer's first touch several times cheaper, but only at aligned addresses.
void* map_aligned(std::size_t size) {
  void* mapping = mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapping) % huge_page;
  std::byte* start = static_cast<std::byte*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(start + size, huge_page - lead);
  madvise(start, size, MADV_HUGEPAGE);
  return start;
}

}  // namespace

void set_memory_limit(std::size_t bytes) { chosen_limit = bytes; }

void require_memory(double bytes) {
  const double needed = bytes + static_cast<double>(bytes_in_use);
  std::size_t limit = chosen_limit;
  if (limit == 0) {
    if (needed <= always_available) return;
    static const std::size_t obtainable = obtainable_memory();
    limit = obtainable;
  }
  if (needed <= static_cast<double>(limit)) return;
  throw Error(ErrorKind::too_large,
              "the job needs at least " + format_bytes(needed) + " of memory, over the limit of " +
                  format_bytes(static_cast<double>(limit)) +
                  "; use less of the input (--crop, --duration), or raise --max-memory");
}

Buffer::Buffer(std::size_t size) {
  if (size == 0) return;
  require_memory(static_cast<double>(size));
  void* memory = nullptr;
  if (is_mapped(size)) {
    memory = map_aligned(mapped_size(size));
  } else if (posix_memalign(&memory, 64, size) != 0) {
    memory = nullptr;
  }
  if (memory == nullptr) refuse_allocation(size);
  data_ = static_cast<std::byte*>(memory);
  size_ = size;
  bytes_in_use += size;
}

Buffer::~Buffer() {
  bytes_in_use -= size_;
  if (is_mapped(size_)) {
    munmap(data_, mapped_size(size_));
  } else {
    std::free(data_);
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
  if (size > size_) require_memory(static_cast<double>(size - size_));
  void* moved = mremap(data_, mapped_size(size_), mapped_size(size), MREMAP_MAYMOVE);
  if (moved == MAP_FAILED) refuse_allocation(size - size_);
  bytes_in_use += size - size_;
  data_ = static_cast<std::byte*>(moved);
  size_ = size;
}

}  // namespace phasor
