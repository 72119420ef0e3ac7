#include "platform/process.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <atomic>
#include <csignal>

namespace phasor::process {
namespace {

std::atomic<int> delays{0};
std::atomic<int> pending_signal{0};
std::atomic<bool> finishes_on_interrupt{false};
std::atomic<bool> interrupted{false};
std::atomic<void (*)()> signal_clean_up{nullptr};
pthread_t main_thread;

void die_of(int number) {
  if (const auto clean_up = signal_clean_up.load()) clean_up();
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
    interrupted = true;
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

void clean_up_on_signal(void (*clean_up)()) { signal_clean_up = clean_up; }

bool is_interrupted() { return interrupted; }

SignalDelay::SignalDelay() {
  ++delays;
  if (pending_signal == 0) return;
  // Too late to begin: the program ends as soon as the other jobs' delays do.
  end_delay();
  for (;;) pause();
}

SignalDelay::~SignalDelay() { end_delay(); }

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // A new descriptor takes the lowest free number. Opened the wrong way round, it fails as a closed one
    // does.
    if (fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
  }
}

void fit_address_limit() {
#ifdef __GLIBC__
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
  // glibc reserves 64 MiB for each thread's heap, and where that fails, tries again at every allocation.
  mallopt(M_ARENA_MAX, 1);
  constexpr std::size_t ample_stack = 1 << 20;  // the usual 8 MiB counts against the limit too
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, ample_stack);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
#endif
}

std::optional<Window> terminal_window(Stream stream) {
  const int descriptor = stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO;
  if (isatty(descriptor) == 0) return std::nullopt;
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) return Window{};
  return Window{size.ws_col, size.ws_row};
}

}  // namespace phasor::process
