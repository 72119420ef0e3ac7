#include "io/system/source.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

namespace phasor::io {
namespace {

constexpr std::size_t pipe_block = 1 << 18;

}  // namespace

Source::Source(const std::string& path)
    : file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                        : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status {};
  if (!file_ || fstat(file_.get(), &status) != 0) fail_with_errno("open");
  if (S_ISDIR(status.st_mode)) {
    errno = EISDIR;
    fail_with_errno("read");
  }
  regular_ = S_ISREG(status.st_mode);
  live_ = !regular_;
  if (regular_ && status.st_size > 0) {
    origin_ = std::clamp<off_t>(lseek(file_.get(), 0, SEEK_CUR), 0, status.st_size);
    size_ = status.st_size - origin_;
  }
}

Source Source::from_memory(std::string_view bytes) {
  Source source;
  source.window_ = Buffer(bytes.size());
  std::ranges::copy(bytes, reinterpret_cast<char*>(source.window_.data()));
  source.size_ = source.window_size_ = bytes.size();
  source.ended_ = true;
  return source;
}

void Source::fill(std::uint64_t end) {
  while (!ended_ && window_start_ + window_size_ < end) {
    if (const std::size_t spent = std::min<std::uint64_t>(released_ - window_start_, window_size_);
        spent > 0) {
      window_size_ -= spent;
      window_start_ += spent;
      std::memmove(window_.data(), window_.data() + spent, window_size_);
    }
    if (window_.size() < window_size_ + pipe_block) window_.resize(2 * window_size_ + pipe_block);
    const std::size_t count = file_.read(window_.data() + window_size_, pipe_block);
    window_size_ += count;
    ended_ = count == 0;
  }
}

std::uint64_t Source::ready(std::uint64_t offset, std::size_t at_least) {
  if (!size_) fill(offset + at_least);
  const std::uint64_t end = size_.value_or(window_start_ + window_size_);
  return end > offset ? end - offset : 0;
}

std::size_t Source::read(std::uint64_t offset, void* out, std::size_t count) {
  count = std::min<std::uint64_t>(count, ready(offset, count));
  if (count == 0 || offset < window_start_) return 0;
  if (!size_ || !file_) {
    std::memcpy(out, window_.data() + (offset - window_start_), count);
    return count;
  }
  std::size_t done = 0;
  for (std::size_t got = 1; got > 0 && done < count; done += got) {
    got = file_.read(static_cast<char*>(out) + done, count - done, origin_ + offset + done);
  }
  // The kernel's own files claim a size that they never fill.
  if (struct stat status{};
      done < count && fstat(file_.get(), &status) == 0 && std::cmp_less(status.st_size, origin_ + *size_))
    throw Error(ErrorKind::input,
                "became shorter while it was being read; run again when nothing else writes to it");
  return done;
}

std::string Source::peek(std::uint64_t offset, std::size_t count) {
  std::string bytes(std::min<std::uint64_t>(count, ready(offset, count)), '\0');
  bytes.resize(read(offset, bytes.data(), bytes.size()));
  return bytes;
}

Buffer Source::take(std::uint64_t offset, std::uint64_t limit) {
  Buffer bytes;
  std::size_t size = 0;
  while (const std::size_t count =
             size < limit ? std::min<std::uint64_t>(limit - size, ready(offset + size, 1)) : 0) {
    if (bytes.size() < size + count) bytes.resize(std::min<std::uint64_t>(limit, size + count + size / 8));
    const std::size_t got = read(offset + size, bytes.data() + size, count);
    size += got;
    release(offset + size);
    if (got < count) break;
  }
  bytes.resize(size);
  return bytes;
}

void Source::spool() {
  if (!size_) copy_to_scratch_file();
}

const Descriptor& Source::as_file() {
  if (!size_ || !file_ || origin_ > 0) copy_to_scratch_file();
  return file_;
}

void Source::copy_to_scratch_file() {
  Descriptor copy = open_scratch_file();
  std::uint64_t size = 0;
  for (std::string block; !(block = peek(size, pipe_block)).empty(); release(size)) {
    // The offset stays at 0, because outside Linux whoever opens the file by its path shares it.
    if (!copy.write(block, size))
      fail_with_errno("copy the pipe to a temporary file (TMPDIR picks the folder)");
    size += block.size();
  }
  file_ = std::move(copy);
  size_ = size;
  origin_ = 0;
  live_ = false;
  window_ = {};
  window_start_ = window_size_ = 0;
}

}  // namespace phasor::io
