#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "core/numeric.hpp"
#include "core/thread_pool.hpp"

namespace phasor::cpu {

inline constexpr std::size_t cache_line_bytes = 64;

/// Rounds up a count of floats or doubles, so that what follows starts on a cache line.
constexpr std::size_t cache_aligned(std::size_t size) {
  constexpr std::size_t floats = cache_line_bytes / sizeof(float);
  return divide_up(size, floats) * floats;
}

/// A stride for rows of this size: an odd number of cache lines, which spreads them over the cache's sets.
constexpr std::size_t spread_stride(std::size_t size) { return cache_aligned(size) | cache_aligned(1); }

/// A step of a transform, as items that threads can share. Which thread takes an item never changes its
/// arithmetic, so the bytes are the same for any number of threads.
struct Loop {
  std::size_t items = 0;
  /// The complex values in an item.
  std::size_t item_size = 1;
  /// What a thread needs to work on items alone.
  std::size_t scratch_each = 0;
  /// The tasks into which one item can be cut in its turn.
  std::size_t tasks_within = 1;

  /// The most threads that could have work.
  std::size_t tasks() const { return std::max(tasks_across(), tasks_within); }
  /// Whether threads take whole items, rather than all working within each.
  bool splits_by_item(std::size_t threads) const {
    return tasks_across() >= std::min(tasks_within, tasks_per_thread * threads);
  }
  std::size_t threads_used(std::size_t threads) const {
    return splits_by_item(threads) ? std::min(threads, tasks_across()) : 1;
  }
  std::size_t scratch_size(std::size_t threads) const {
    return threads_used(threads) * cache_aligned(scratch_each);
  }
  /// A power of two where it can be, which keeps strips of columns whole.
  std::size_t grain(std::size_t threads) const {
    return std::max(least_grain(), std::bit_floor(items / (tasks_per_thread * threads)));
  }

 private:
  /// A smaller step is over in the few microseconds that it takes to gather the threads.
  static constexpr std::size_t least_shared_size = 16384;
  /// About a microsecond of work.
  static constexpr std::size_t least_task_size = 1024;
  /// Enough for the other threads to make up for a slow one.
  static constexpr std::size_t tasks_per_thread = 4;

  std::size_t least_grain() const { return divide_up(least_task_size, item_size); }
  std::size_t tasks_across() const {
    return items * item_size < least_shared_size ? 1 : divide_up(items, least_grain());
  }
};

/// The threads that a step may use, and the scratch memory that the plan has set aside for them.
template <class T>
struct Workers {
  ThreadPool& pool;
  std::size_t threads;
  T* scratch;

  /// The same threads, for a step within one that keeps `size` values of the scratch.
  Workers after(std::size_t size) const { return {pool, threads, scratch + cache_aligned(size)}; }
  /// The calling thread only, for a step whose scratch is sized for one.
  Workers alone() const { return {pool, 1, scratch}; }

  /// Calls work(begin, end, workers) for ranges that cover the loop.
  template <class Work>
  void parallel_for(const Loop& loop, const Work& work) const {
    if (threads == 1) return work(0, loop.items, *this);
    share_out(loop, work);
  }

 private:
  [[gnu::noinline]] void share_out(const Loop& loop,
                                   FunctionRef<void(std::size_t, std::size_t, const Workers&)> work) const {
    const std::size_t used = loop.threads_used(threads);
    if (used == 1) return work(0, loop.items, *this);
    pool.for_ranges(loop.items, loop.grain(used), used,
                    [&](std::size_t begin, std::size_t end, std::size_t thread) {
                      work(begin, end, Workers{pool, 1, scratch + thread * cache_aligned(loop.scratch_each)});
                    });
  }
};

}  // namespace phasor::cpu
