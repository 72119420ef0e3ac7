#include "platform/mapping.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <mutex>
#include <utility>

namespace phasor {
namespace {

std::size_t in_whole_pages(std::size_t size) { return (size + huge_page - 1) / huge_page * huge_page; }

/// The kernel clears fresh pages, which is a fifth of the time of a spectrum picture. So the mapping that was
/// freed last waits for the next request, which takes it or ends it, and the peak of memory does not rise.
struct SpareMapping {
  void* start = nullptr;
  std::size_t size = 0;
};
constexpr std::size_t largest_spare = 16 * huge_page;

SpareMapping exchange_spare(SpareMapping next) {
  static std::mutex guard;
  static SpareMapping spare;
  const std::lock_guard lock(guard);
  return std::exchange(spare, next);
}

void release(const SpareMapping& mapping) {
  if (mapping.size > 0) munmap(mapping.start, mapping.size);
}

}  // namespace

void* map_pages(std::size_t size) {
  size = in_whole_pages(size);
  const SpareMapping spare = exchange_spare({});
  if (spare.size >= size) {
    release({static_cast<std::byte*>(spare.start) + size, spare.size - size});
    return spare.start;
  }
  release(spare);
  // Huge pages make a large buffer's first touch several times cheaper, but only at aligned addresses.
  void* mapping = mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapping) % huge_page;
  std::byte* start = static_cast<std::byte*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(start + size, huge_page - lead);
  madvise(start, size, MADV_HUGEPAGE);
  return start;
}

void* remap_pages(void* start, std::size_t size, std::size_t new_size) {
  release(exchange_spare({}));
  void* moved = mremap(start, in_whole_pages(size), in_whole_pages(new_size), MREMAP_MAYMOVE);
  return moved == MAP_FAILED ? nullptr : moved;
}

void unmap_pages(void* start, std::size_t size) {
  const SpareMapping freed{start, in_whole_pages(size)};
  release(freed.size <= largest_spare ? exchange_spare(freed) : freed);
}

}  // namespace phasor
