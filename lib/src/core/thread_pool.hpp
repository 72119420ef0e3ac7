#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "phasor/function_ref.hpp"

namespace phasor {

/// Runs loops on several threads, which start on first use.
class ThreadPool {
 public:
  using RangeWork = FunctionRef<void(std::size_t begin, std::size_t end)>;
  using SlotWork = FunctionRef<void(std::size_t begin, std::size_t end, std::size_t slot)>;

  /// 0 stands for usable_cores().
  explicit ThreadPool(unsigned threads) : threads_(threads) {}
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  unsigned size();

  /// Covers [0, count) in ranges of `grain`. The ranges do not depend on the number of threads, so results
  /// do not either. While the pool is busy, a call from inside `work` or from another thread runs on its
  /// caller.
  void for_ranges(std::size_t count, std::size_t grain, RangeWork work);

  /// The same for work that needs a plan or a buffer of its own: `slot` is below `slots`, and ranges that run
  /// at the same time have different ones.
  void for_ranges(std::size_t count, std::size_t grain, std::size_t slots, SlotWork work);
  /// The slots that a loop of so many ranges can use. It starts the threads, so that the loop allocates
  /// nothing.
  std::size_t slots_for(std::size_t ranges);

  /// The number of items of `item_size` elements that are worth handing to a thread.
  static std::size_t grain_for(std::size_t item_size) { return 1 + 16383 / (item_size > 0 ? item_size : 1); }

 private:
  /// A contiguous share keeps a thread's data in its own cache; idle threads then help the others.
  struct alignas(64) Share {
    std::atomic<std::size_t> next;
    std::size_t end;
  };

  /// A count to wait on. With GCC 12, std::atomic's own wait can miss its notification outside Linux.
  class alignas(64) Counter {
   public:
    void await_change(std::uint32_t old);
    void notify_all();

    std::atomic<std::uint32_t> value{0};

   private:
    std::atomic<unsigned> sleepers_{0};
    std::mutex mutex_;
    std::condition_variable changed_;
  };

  void start_workers();
  void share_out(std::size_t count, std::size_t grain, std::size_t slots, const SlotWork& work);
  void serve(std::size_t worker);
  void run_shares(std::size_t first);

  std::atomic<unsigned> threads_;
  std::vector<std::thread> workers_;
  std::vector<Share> shares_;
  const SlotWork* work_ = nullptr;
  std::size_t slots_ = 1;
  std::size_t count_ = 0;
  std::size_t grain_ = 1;
  std::exception_ptr failure_;
  std::atomic<bool> busy_{false};
  std::atomic<bool> failed_{false};
  std::atomic<bool> stopping_{false};
  std::atomic<bool> open_{false};
  Counter generation_;
  Counter helping_;
};

}  // namespace phasor
