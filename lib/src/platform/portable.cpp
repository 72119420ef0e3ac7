// Standard C++ in place of the folder linux/: no huge pages, no cgroups, and no choice of core.
#include <algorithm>
#include <cstring>
#include <new>

#ifndef _WIN32
#include <unistd.h>
#include <tuple>
#endif

#include "phasor/engine.hpp"
#include "platform/machine.hpp"
#include "platform/mapping.hpp"
#include "platform/thread.hpp"

namespace phasor {

#ifndef _WIN32
std::size_t obtainable_memory() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}
#endif

unsigned usable_cores() { return std::max(1U, std::thread::hardware_concurrency()); }

std::thread start_thread(std::function<void()> work) { return std::thread(std::move(work)); }

void* map_pages(std::size_t size) {
  return ::operator new (size, std::align_val_t{small_page}, std::nothrow);
}

void* remap_pages(void* start, std::size_t size, std::size_t new_size) {
  void* moved = map_pages(new_size);
  if (moved == nullptr) return nullptr;
  std::memcpy(moved, start, std::min(size, new_size));
  unmap_pages(start, size);
  return moved;
}

void unmap_pages(void* start, std::size_t) { ::operator delete (start, std::align_val_t{small_page}); }

void PagesAhead::start(std::size_t) { std::ignore = std::tie(start_, size_); }

PagesAhead::~PagesAhead() = default;

}  // namespace phasor
