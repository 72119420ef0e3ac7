#include "io/system/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#ifndef __linux__
extern "C" char** environ;
#endif

namespace phasor::io {
namespace {

/// The ends for reading and for writing, or none.
std::pair<Descriptor, Descriptor> open_pipe() {
  std::array<int, 2> ends{};
#ifdef __linux__
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
#else
  if (pipe(ends.data()) != 0) return {};
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
#endif
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor open_small_file() {
#ifdef __linux__
  return Descriptor(memfd_create("phasor", MFD_CLOEXEC));
#else
  return open_scratch_file();
#endif
}

}  // namespace

std::unique_ptr<ChildProcess> ChildProcess::start(const std::vector<std::string>& command,
                                                  const Descriptor& input) {
  const std::string action = "start " + command.at(0);
  auto [output, its_output] = open_pipe();
  if (!output) fail_with_errno(action);
  // A file cannot fill up and stall the program, as a second pipe could.
  Descriptor errors = open_small_file();
  if (!errors) fail_with_errno(action);

  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, its_output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors.get(), STDERR_FILENO);
  // In a group of its own it does not hear Ctrl-C, so what that means is ours to decide.
  posix_spawnattr_t settings;
  posix_spawnattr_init(&settings);
#ifdef __APPLE__
  // Another thread's pipe may not be marked to close yet.
  posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_CLOEXEC_DEFAULT);
#else
  posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP);
#endif
  pid_t id = 0;
  const int failure = posix_spawnp(&id, words[0], &files, &settings, words.data(), environ);
  posix_spawnattr_destroy(&settings);
  posix_spawn_file_actions_destroy(&files);
  if (failure == ENOENT) return nullptr;
  errno = failure;
  if (failure != 0) fail_with_errno(action);
  return std::make_unique<ChildProcess>(id, std::move(output), std::move(errors));
}

ChildProcess::~ChildProcess() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  wait();
}

int ChildProcess::wait() {
  int status = 0;
  while (id_ != 0 && waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return WIFSIGNALED(status) ? signalled + WTERMSIG(status) : WEXITSTATUS(status);
}

std::string ChildProcess::new_errors() {
  std::string text;
  std::array<char, 4096> part{};
  while (const std::size_t size = errors_.read(part.data(), part.size(), errors_read_ + text.size()))
    text.append(part.data(), size);
  errors_read_ += text.size();
  return text;
}

}  // namespace phasor::io
