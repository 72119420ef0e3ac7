#include "phasor/task.hpp"

#include <system_error>

#include "platform/thread.hpp"

namespace phasor {

Task::Task(std::function<void()> work, bool in_parallel)
    : work_(std::move(work)), outcome_(work_.get_future()) {
  try {
    if (in_parallel) thread_ = start_thread([this] { work_(); });
  } catch (const std::system_error&) {
    // The work is left for `wait`.
  }
}

Task::~Task() {
  if (thread_.joinable()) thread_.join();
}

void Task::wait() {
  thread_.joinable() ? thread_.join() : work_();
  outcome_.get();
}

}  // namespace phasor
