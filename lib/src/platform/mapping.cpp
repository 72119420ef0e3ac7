#include "platform/mapping.hpp"

#include <sys/mman.h>

#include <cstdint>

namespace phasor {
namespace {

std::size_t in_whole_pages(std::size_t size) { return (size + huge_page - 1) / huge_page * huge_page; }

}  // namespace

void* map_pages(std::size_t size) {
  size = in_whole_pages(size);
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
  void* moved = mremap(start, in_whole_pages(size), in_whole_pages(new_size), MREMAP_MAYMOVE);
  return moved == MAP_FAILED ? nullptr : moved;
}

void unmap_pages(void* start, std::size_t size) { munmap(start, in_whole_pages(size)); }

}  // namespace phasor
