#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace phasor {

/// Runs loops on several threads, which start on first use.
class ThreadPool {
 public:
  using RangeWork = std::function<void(std::size_t begin, std::size_t end)>;

  /// 0 stands for usable_cores().
  explicit ThreadPool(unsigned threads) : threads_(threads) {}
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  unsigned size();

  /// Covers [0, count) in ranges of `grain`. The ranges do not depend on the number of threads, so results
  /// do not either. A call from inside `work` runs on the calling thread.
  void for_ranges(std::size_t count, std::size_t grain, const RangeWork& work);

  /// The number of items of `item_size` elements that are worth handing to a thread.
  static std::size_t grain_for(std::size_t item_size) { return 1 + 16383 / (item_size > 0 ? item_size : 1); }

 private:
  /// A contiguous share keeps a thread's data in its own cache; idle threads then help the others.
  struct alignas(64) Share {
    std::atomic<std::size_t> next;
    std::size_t end;
  };

  void start_workers();
  void serve(std::size_t worker);
  void run_shares(std::size_t first);

  unsigned threads_;
  std::vector<std::thread> workers_;
  std::vector<Share> shares_;
  const RangeWork* work_ = nullptr;
  std::size_t count_ = 0;
  std::size_t grain_ = 1;
  std::exception_ptr failure_;
  std::atomic<bool> failed_{false};
  std::atomic<bool> stopping_{false};
  std::atomic<bool> open_{false};
  alignas(64) std::atomic<std::uint32_t> generation_{0};
  alignas(64) std::atomic<std::uint32_t> helping_{0};
};

}  // namespace phasor
