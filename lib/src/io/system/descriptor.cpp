#include "io/system/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "phasor/error.hpp"
#include "phasor/process.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// Whether a failed call is worth repeating. A neighbour in a pipeline may have made the pipe non-blocking.
bool worth_retrying(int descriptor, short event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd request{descriptor, event, 0};
  poll(&request, 1, -1);
  return true;
}

const char* remedy_for(int error) {
  switch (error) {
    case ENOSPC:
    case EDQUOT:
      return "free some space, or write elsewhere";
    case EFBIG:
      return "raise the file size limit, or write elsewhere";
    case EACCES:
    case EPERM:
    case EROFS:
      return "check the permissions";
    case EISDIR:
      return "name a file";
    case EIO:
      return "check the device";
    case EMFILE:
      return "raise the limit with ulimit -n, or ask for fewer outputs or threads";
    case ENFILE:
    case ENOMEM:
    case EAGAIN:
      return "the system is short of resources, so close other programs or raise the limits";
    case EBADF:
      return "check the redirection";
    case EPIPE:
      return "check the program that was reading";
    default:
      return "check the path";
  }
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::string Descriptor::path() const {
#ifdef __linux__
  return "/proc/self/fd/" + std::to_string(number_);
#else
  return "/dev/fd/" + std::to_string(number_);
#endif
}

bool Descriptor::write(std::string_view bytes, std::optional<std::uint64_t> offset) const {
  while (!bytes.empty()) {
    const ssize_t count = offset ? ::pwrite(number_, bytes.data(), bytes.size(), static_cast<off_t>(*offset))
                                 : ::write(number_, bytes.data(), bytes.size());
    if (count < 0 && worth_retrying(number_, POLLOUT)) continue;
    if (count < 0) return false;
    bytes.remove_prefix(count);
    if (offset) *offset += count;
  }
  return true;
}

std::size_t Descriptor::read(void* out, std::size_t size, std::optional<std::uint64_t> offset) const {
  for (;;) {
    if (pollfd request{number_, POLLIN, 0}; reading_stopped() && poll(&request, 1, 0) == 0) return 0;
    const ssize_t count =
        offset ? ::pread(number_, out, size, static_cast<off_t>(*offset)) : ::read(number_, out, size);
    if (count >= 0) return count;
    if (!worth_retrying(number_, POLLIN)) fail_with_errno("read");
  }
}

bool reading_stopped() { return process::is_interrupted(); }

Descriptor open_scratch_file() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string path = folder + "/phasor-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file) fail_with_errno("create a temporary file (TMPDIR picks the folder)", folder);
  ::unlink(path.c_str());
  return file;
}

void fail_with_errno(const std::string& action, const std::string& subject) {
  const int error = errno;
  throw Error(ErrorKind::file,
              "cannot " + action + ": " + lowercase(std::generic_category().message(error)) + "; " +
                  remedy_for(error),
              subject);
}

}  // namespace phasor::io
