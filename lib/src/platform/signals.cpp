#include "phasor/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "phasor/io/sink.hpp"
#include "platform/descriptor.hpp"

namespace phasor::process {
namespace {

std::atomic<int> delays{0};
std::atomic<int> pending_signal{0};
std::atomic<bool> finishes_on_interrupt{false};
pthread_t main_thread;

void die_of(int number) {
  io::remove_temporary_files();
  std::signal(number, SIG_DFL);
  kill(getpid(), number);
}

void on_signal(int number) {
  if (number == SIGINT && finishes_on_interrupt) {
    // Only the thread that waits for input can be woken from that wait.
    if (pthread_equal(pthread_self(), main_thread) == 0) {
      pthread_kill(main_thread, number);
      return;
    }
    finishes_on_interrupt = false;
    io::stop_reading();
    return;
  }
  pending_signal = number;
  if (delays == 0) die_of(number);
}

void end_delay() {
  if (--delays == 0 && pending_signal != 0) die_of(pending_signal);
}

}  // namespace

void handle_signals(bool keep_partial) {
  main_thread = pthread_self();
  finishes_on_interrupt = keep_partial;
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    const bool needed = number == SIGPIPE || (number == SIGINT && keep_partial);
    if (action.sa_handler == SIG_IGN && !needed) continue;  // as under nohup
    action = {};
    action.sa_handler = on_signal;
    sigaction(number, &action, nullptr);
  }
}

bool is_interrupted() { return io::reading_stopped(); }

SignalDelay::SignalDelay() {
  ++delays;
  if (pending_signal == 0) return;
  // Too late to begin: the program ends as soon as the other jobs' delays do.
  end_delay();
  for (;;) pause();
}

SignalDelay::~SignalDelay() { end_delay(); }

}  // namespace phasor::process
