#pragma once

#include <functional>
#include <future>
#include <thread>

namespace phasor {

/// Work that runs beside its maker, on another core. It must not use an Engine that its maker is using.
class Task {
 public:
  /// Without `in_parallel`, or where the system refuses a thread, the work is done in `wait`.
  explicit Task(std::function<void()> work, bool in_parallel = true);
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  /// Waits for work that has begun.
  ~Task();

  /// Returns when the work is done, or throws what it threw. Call it once.
  void wait();

 private:
  std::packaged_task<void()> work_;
  std::future<void> outcome_;
  std::thread thread_;
};

}  // namespace phasor
