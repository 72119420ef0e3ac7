#include "platform/mapping.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <mutex>
#include <system_error>
#include <utility>

#include "platform/thread.hpp"

namespace phasor {
namespace {

std::size_t in_whole_pages(std::size_t size) { return (size + huge_page - 1) / huge_page * huge_page; }

/// The kernel clears fresh pages, which is a fifth of the time of a spectrum picture. So the mapping that was
/// freed last waits for the next request, which takes from it or ends it, and the peak of memory does not
/// rise.
struct SpareMapping {
  void* start = nullptr;
  std::size_t size = 0;
};
constexpr std::size_t largest_spare = 16 * huge_page;

/// It never waits, because the child of a fork may inherit the lock from a thread that it does not have.
SpareMapping exchange_spare(SpareMapping next) {
  static std::mutex guard;
  static SpareMapping spare;
  const std::unique_lock lock(guard, std::try_to_lock);
  return lock ? std::exchange(spare, next) : next;
}

void release(const SpareMapping& mapping) {
  if (mapping.size > 0) munmap(mapping.start, mapping.size);
}

std::byte* map_fresh_pages(std::size_t size) {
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

}  // namespace

void* map_pages(std::size_t size) {
  size = in_whole_pages(size);
  const SpareMapping spare = exchange_spare({});
  if (spare.size >= size) {
    release(exchange_spare({static_cast<std::byte*>(spare.start) + size, spare.size - size}));
    return spare.start;
  }
  release(spare);
  return map_fresh_pages(size);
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

void PagesAhead::start(std::size_t size) {
  if (size < 2 * huge_page) return;
  // A half spectrum is a little larger than its plane.
  size_ = in_whole_pages(size + size / 256);
  start_ = map_fresh_pages(size_);
  if (start_ == nullptr) return;
  try {
    thread_ = start_thread([this] {
      for (std::size_t at = 0; at < size_ && !stopping_; at += small_page) start_[at] = {};
    });
  } catch (const std::system_error&) {
    release({std::exchange(start_, nullptr), size_});
  }
}

PagesAhead::~PagesAhead() {
  if (start_ == nullptr) return;
  stopping_ = true;
  thread_.join();
  release(exchange_spare({start_, size_}));
}

}  // namespace phasor
