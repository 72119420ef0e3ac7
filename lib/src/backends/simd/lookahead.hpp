#pragma once

#include <cstddef>
#include <cstdint>

#include "backends/cpu/workers.hpp"

namespace phasor::simd {

/// The level of cache that a prefetch fills, as __builtin_prefetch numbers them.
enum class Cache { first = 3, second = 2 };

/// The address need not be valid, so it is computed as an integer.
template <Cache level>
[[gnu::always_inline]] inline void prefetch(const void* base, std::ptrdiff_t bytes) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(bytes);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, static_cast<int>(level));
}

/// Memory that the next call of a kernel will use: two series of runs, each run two elements long. A
/// transform reads in one burst and writes in another, and memory would idle in between, so each butterfly
/// prefetches one run of each series.
struct Lookahead {
  /// In a run of each series together.
  static constexpr std::size_t elements = 4;

  const char* first = nullptr;
  const char* second = nullptr;
  std::size_t stride = 0;
  std::size_t runs = 0;

  template <std::size_t run_bytes>
  [[gnu::always_inline]] void step() {
    if (runs == 0) return;
    // The line in which a run starts has come with the run to its left.
    for (std::size_t last = cpu::cache_line_bytes - 1; last < run_bytes; last += cpu::cache_line_bytes) {
      prefetch<Cache::first>(first, static_cast<std::ptrdiff_t>(last));
      prefetch<Cache::second>(second, static_cast<std::ptrdiff_t>(last));
    }
    if (--runs == 0) return;
    first += stride;
    second += stride;
  }
};

}  // namespace phasor::simd
