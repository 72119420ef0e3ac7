#pragma once

#include <cstddef>

/// Large blocks of memory, straight from the kernel. Null means that it refused.
namespace phasor {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

void* map_pages(std::size_t size);
/// Keeps the contents without copying them.
void* remap_pages(void* start, std::size_t size, std::size_t new_size);
void unmap_pages(void* start, std::size_t size);

}  // namespace phasor
