#include "platform/thread.hpp"

#include <pthread.h>
#include <sched.h>

#include <latch>
#include <memory>

namespace phasor {

std::thread start_thread(std::function<void()> work) {
  cpu_set_t allowed;
  const int core = sched_getcpu();
  if (core < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return std::thread(std::move(work));

  // The thread waits until it has been moved, since it may have taken the core from the caller.
  const auto moved = std::make_shared<std::latch>(1);
  std::thread thread([moved, allowed, work = std::move(work)] {
    moved->wait();
    sched_setaffinity(0, sizeof allowed, &allowed);
    work();
  });
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
  moved->count_down();
  return thread;
}

}  // namespace phasor
