#include <cstdio>
#include <cstdlib>

namespace hwy {

/// Highway's assertions call this in a debug build, and its library is not linked. Weak, since a program may
/// link that library for itself.
[[noreturn, gnu::weak]] void Abort(const char* file, int line, const char* /*format*/, ...) {
  std::fprintf(stderr, "%s:%d: an assertion of Highway failed\n", file, line);
  std::abort();
}

}  // namespace hwy
