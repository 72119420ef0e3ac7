#pragma once

#include <cstddef>

namespace phasor::simd {

/// Memory that the next call of a kernel will use: two series of runs, each run two elements long. A
/// transform reads in one burst and writes in another, and memory would idle in between, so each butterfly
/// asks the cache for one run of each series.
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
    constexpr std::size_t cache_line = 64;
    constexpr int second_level = 2;
    // The line in which a run starts has come with the run to its left.
    for (std::size_t last = cache_line - 1; last < run_bytes; last += cache_line) {
      __builtin_prefetch(first + last, 0, second_level);
      __builtin_prefetch(second + last, 0, second_level);
    }
    if (--runs == 0) return;
    first += stride;
    second += stride;
  }
};

}  // namespace phasor::simd
