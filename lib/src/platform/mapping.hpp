#pragma once

#include <atomic>
#include <cstddef>
#include <thread>

/// Large blocks of memory, straight from the kernel. Null means that it refused.
namespace phasor {

inline constexpr std::size_t small_page = 4096;
inline constexpr std::size_t huge_page = std::size_t{2} << 20;

void* map_pages(std::size_t size);
/// Keeps the contents. On Linux it does not copy them.
void* remap_pages(void* start, std::size_t size, std::size_t new_size);
void unmap_pages(void* start, std::size_t size);

/// Has the kernel clear pages on another thread while the caller is busy. Once this is destroyed, the next
/// calls of map_pages take them.
class PagesAhead {
 public:
  PagesAhead() = default;
  PagesAhead(const PagesAhead&) = delete;
  PagesAhead& operator=(const PagesAhead&) = delete;
  ~PagesAhead();

  /// Call it once. It does nothing outside Linux, for a small size, or with no memory or thread to spare.
  void start(std::size_t size);

 private:
  std::byte* start_ = nullptr;
  std::size_t size_ = 0;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace phasor
