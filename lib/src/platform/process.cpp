#include "phasor/process.hpp"

#include <malloc.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace phasor::process {

void fit_address_limit() {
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
}

std::optional<Window> terminal_window(Stream stream) {
  const int descriptor = stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO;
  if (isatty(descriptor) == 0) return std::nullopt;
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) return Window{};
  return Window{size.ws_col, size.ws_row};
}

}  // namespace phasor::process
