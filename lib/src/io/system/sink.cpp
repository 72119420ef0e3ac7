#include "phasor/io/sink.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "io/system/descriptor.hpp"
#include "io/system/paths.hpp"
#include "platform/process.hpp"

namespace phasor::io {
namespace {

constexpr std::size_t buffer_limit = 1 << 16;

/// Names for a signal handler, which can neither lock nor allocate.
std::array<std::atomic<char*>, 1024> temporary_names{};

void remember(const std::string& name) {
  process::clean_up_on_signal(remove_temporary_files);
  char* copy = strdup(name.c_str());
  for (auto& slot : temporary_names) {
    if (char* empty = nullptr; slot.compare_exchange_strong(empty, copy)) return;
  }
  std::free(copy);
}

void forget(const std::string& name) {
  static std::atomic_flag busy;  // against another thread freeing a name while this one compares it
  while (busy.test_and_set()) {
  }
  for (auto& slot : temporary_names) {
    if (const char* held = slot; held != nullptr && name == held) std::free(slot.exchange(nullptr));
  }
  busy.clear();
}

std::string temporary_beside(const std::string& path) {
  static std::atomic<std::uint64_t> count = std::chrono::system_clock::now().time_since_epoch().count();
  return folder_of(path) + ".phasor-" + std::to_string(getpid()) + "-" + std::to_string(count++);
}

/// Pipes, terminals and some file systems have nothing to sync.
bool sync_if_possible(const Descriptor& file) {
  return fsync(file.get()) == 0 || errno == EINVAL || errno == EROFS;
}

}  // namespace

Sink::Sink() : file_(std::make_unique<Descriptor>()) {}
Sink::Sink(Sink&& other) noexcept = default;

Sink::Sink(const std::string& path) : Sink() {
  name_ = path == "-" ? "standard output" : path;
  const std::string target = link_target(path);
  const std::optional<DescriptorLink> link =
      path == "-" ? DescriptorLink{STDOUT_FILENO, true} : descriptor_link(target);
  if (link && link->is_ours) {
    open_inherited(link->number);
    return;
  }
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (!exists && errno != ENOENT) fail_with_errno("write", name_);
  if (link || (exists && !S_ISREG(status.st_mode))) {
    *file_ = Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC | (link ? O_APPEND : 0)));
    if (!*file_) fail_with_errno("write", name_);
    return;
  }
  // Replacing needs only the folder's permission, but a read-only file is meant to stay.
  if (exists && access(path.c_str(), W_OK) != 0) fail_with_errno("write", name_);
  open_replacement(target);
  if (exists) {
    [[maybe_unused]] const int only_root_may = fchown(file_->get(), status.st_uid, status.st_gid);
    fchmod(file_->get(), status.st_mode & 0777);
  }
}

void Sink::open_inherited(int number) {
  // What is closed on exec was not inherited: the number is one of our own files, by chance.
  errno = EBADF;
  if (fcntl(number, F_GETFD) == 0) *file_ = Descriptor(fcntl(number, F_DUPFD_CLOEXEC, 3));
  struct stat status {};
  if (!*file_ || fstat(file_->get(), &status) != 0) fail_with_errno("write", name_);
  if (S_ISREG(status.st_mode) && (fcntl(file_->get(), F_GETFL) & O_APPEND) == 0)
    origin_ = lseek(file_->get(), 0, SEEK_CUR);
}

void Sink::open_replacement(const std::string& path) {
  target_ = path;
  origin_ = 0;
  readable_ = true;
#ifdef O_TMPFILE
  // A file with no name leaves nothing behind, even after SIGKILL.
  *file_ = Descriptor(::open(folder_of(path).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666));
  if (*file_ && access(file_->path().c_str(), F_OK) == 0) return;
#endif
  const std::string name = temporary_beside(path);
  *file_ = Descriptor(::open(name.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666));
  if (!*file_) fail_with_errno("write", name_);
  remember(name);
  temporary_ = name;
}

Sink Sink::scratch() {
  Sink sink;
  sink.name_ = "a temporary file";
  *sink.file_ = open_scratch_file();
  sink.origin_ = 0;
  sink.readable_ = true;
  return sink;
}

Sink::~Sink() {
  if (!file_ || temporary_.empty()) return;
  ::unlink(temporary_.c_str());
  forget(temporary_);
}

void Sink::write(std::string_view bytes) {
  size_ += bytes.size();
  if (buffer_.size() + bytes.size() >= buffer_limit) flush();
  if (bytes.size() < buffer_limit) {
    buffer_ += bytes;
  } else if (!file_->write(bytes)) {
    fail_with_errno("write", name_);
  }
}

void Sink::write_at(std::uint64_t offset, std::string_view bytes) {
  while (offset > size_) write(std::string(std::min<std::uint64_t>(offset - size_, buffer_limit), '\0'));
  const std::string_view earlier = bytes.substr(0, size_ - offset);
  if (!earlier.empty()) flush();
  if (!file_->write(earlier, origin_.value_or(0) + offset)) fail_with_errno("write", name_);
  write(bytes.substr(earlier.size()));
}

std::size_t Sink::read(std::uint64_t offset, void* out, std::size_t count) {
  flush();
  return file_->read(out, count, offset);
}

void Sink::flush() {
  if (!file_->write(buffer_)) fail_with_errno("write", name_);
  buffer_.clear();
}

void Sink::copy_to(Sink& other) {
  std::string block(buffer_limit, '\0');
  std::uint64_t offset = 0;
  for (std::size_t count = 0; (count = read(offset, block.data(), block.size())) > 0; offset += count) {
    other.write(block.data(), count);
  }
}

void Sink::close() {
  flush();
  // Network file systems report a full disk when a descriptor is closed.
  if (!temporary_.empty() && ::close(dup(file_->get())) != 0) fail_with_errno("write", name_);
}

void Sink::sync() {
  close();
  synced_ = true;
  if (!sync_if_possible(*file_)) fail_with_errno("write", name_);
}

void Sink::commit() {
  close();
  if (target_.empty()) return;
  take_name();
  if (!synced_) return;
  // A folder that may be written but not read cannot be synced.
  const Descriptor folder(::open(folder_of(target_).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder && !sync_if_possible(folder)) fail_with_errno("write", name_);
}

void Sink::take_name() {
  const auto link_as = [&](const std::string& name) {
    return linkat(AT_FDCWD, file_->path().c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (temporary_.empty()) {
    if (link_as(target_)) return;
    if (errno != EEXIST) fail_with_errno("write", name_);
    // A link cannot replace a file, so it takes a name for an instant.
    temporary_ = temporary_beside(target_);
    remember(temporary_);
    if (!link_as(temporary_)) fail_with_errno("write", name_);
  }
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_with_errno("write", name_);
  forget(std::exchange(temporary_, {}));
}

void remove_temporary_files() {
  for (auto& slot : temporary_names) {
    if (const char* name = slot.exchange(nullptr)) ::unlink(name);
  }
}

void create_parent_folders(const std::string& path) {
  for (std::size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string::npos;) {
    const std::string folder = path.substr(0, slash);
    if (access(folder.c_str(), F_OK) != 0 && mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) {
      fail_with_errno("create the folder", folder);
    }
  }
}

}  // namespace phasor::io
