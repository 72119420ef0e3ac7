#include "core/thread_pool.hpp"

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

#include "phasor/engine.hpp"
#include "platform/thread.hpp"

namespace phasor {
namespace {

thread_local const ThreadPool* running_in = nullptr;

/// Holds a flag, unless somebody else does.
class PoolClaim {
 public:
  explicit PoolClaim(std::atomic<bool>& busy) : busy_(busy), held_(!busy.exchange(true)) {}
  PoolClaim(const PoolClaim&) = delete;
  PoolClaim& operator=(const PoolClaim&) = delete;
  ~PoolClaim() {
    if (held_) busy_ = false;
  }
  explicit operator bool() const { return held_; }

 private:
  std::atomic<bool>& busy_;
  bool held_;
};

}  // namespace

/// Waking a sleeping thread takes longer than a small transform, so spin briefly first. After the usual gap
/// between two loops, the spinning gives way to any thread that needs the core, such as a reader or a writer.
void ThreadPool::Counter::await_change(std::uint32_t old) {
  constexpr std::chrono::microseconds before_yielding(10);
  constexpr std::chrono::microseconds before_sleeping(200);
  const auto start = std::chrono::steady_clock::now();
  while (value.load(std::memory_order_acquire) == old) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > before_sleeping) {
      std::unique_lock lock(mutex_);
      ++sleepers_;
      changed_.wait(lock, [&] { return value != old; });
      --sleepers_;
    } else if (waited > before_yielding) {
      std::this_thread::yield();
    }
  }
}

void ThreadPool::Counter::notify_all() {
  if (sleepers_ == 0) return;
  // Once the lock is free, whoever saw the old value is waiting.
  mutex_.lock();
  mutex_.unlock();
  changed_.notify_all();
}

ThreadPool::~ThreadPool() {
  stopping_ = true;
  ++generation_.value;
  generation_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

unsigned ThreadPool::size() {
  if (threads_ == 0) threads_ = usable_cores();
  return threads_;
}

void ThreadPool::start_workers() {
  if (!shares_.empty()) return;
  workers_.reserve(threads_);
  try {
    while (workers_.size() + 1 < threads_)
      workers_.push_back(start_thread([this, worker = workers_.size() + 1] { serve(worker); }));
  } catch (const std::system_error&) {
    // Under a process or memory limit, fewer threads give the same result.
    threads_ = static_cast<unsigned>(workers_.size()) + 1;
  }
  shares_ = std::vector<Share>(threads_);
}

void ThreadPool::serve(std::size_t worker) {
  for (std::uint32_t seen = 0;;) {
    generation_.await_change(seen);
    seen = generation_.value;
    if (stopping_) return;
    ++helping_.value;
    if (open_ && worker < slots_) run_shares(worker);
    if (--helping_.value == 0) helping_.notify_all();
  }
}

void ThreadPool::run_shares(std::size_t first) {
  const ThreadPool* outer = std::exchange(running_in, this);
  try {
    for (std::size_t i = 0; i < slots_; ++i) {
      Share& share = shares_[(first + i) % slots_];
      for (std::size_t range = 0; !failed_ && (range = share.next++) < share.end;) {
        (*work_)(range * grain_, std::min(count_, (range + 1) * grain_), first);
      }
    }
  } catch (...) {
    if (!failed_.exchange(true)) failure_ = std::current_exception();
  }
  running_in = outer;
}

std::size_t ThreadPool::slots_for(std::size_t ranges) {
  if (ranges <= 1 || running_in == this || size() == 1) return 1;
  if (const PoolClaim claim(busy_); claim) start_workers();
  return std::min<std::size_t>(ranges, size());
}

void ThreadPool::for_ranges(std::size_t count, std::size_t grain, RangeWork work) {
  for_ranges(count, grain, count, [&](std::size_t begin, std::size_t end, std::size_t) { work(begin, end); });
}

void ThreadPool::for_ranges(std::size_t count, std::size_t grain, std::size_t slots, SlotWork work) {
  if (count > grain && slots > 1 && running_in != this && size() > 1) {
    if (const PoolClaim claim(busy_); claim) return share_out(count, grain, slots, work);
  }
  for (std::size_t begin = 0; begin < count; begin += grain) work(begin, std::min(count, begin + grain), 0);
}

void ThreadPool::share_out(std::size_t count, std::size_t grain, std::size_t slots, const SlotWork& work) {
  start_workers();
  const std::size_t ranges = (count + grain - 1) / grain;
  slots_ = std::min(slots, shares_.size());
  for (std::size_t i = 0; i < slots_; ++i) {
    shares_[i].next = ranges * i / slots_;
    shares_[i].end = ranges * (i + 1) / slots_;
  }
  work_ = &work;
  count_ = count;
  grain_ = grain;
  open_ = true;
  ++generation_.value;
  generation_.notify_all();

  run_shares(0);
  // Only workers that have joined are waited for; one that wakes late finds the loop closed.
  open_ = false;
  for (std::uint32_t helping = 0; (helping = helping_.value) != 0;) helping_.await_change(helping);
  failed_ = false;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace phasor
