#include "io/system/path_lock.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <random>
#include <string_view>
#include <thread>

#include "io/system/paths.hpp"

namespace phasor::io {
namespace {

/// FNV-1a, which every build of phasor must agree on.
off_t place_of_name(std::string_view name) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const unsigned char byte : name) hash = (hash ^ byte) * 0x100000001B3;
  return static_cast<off_t>(hash >> 2);
}

std::chrono::microseconds random_pause() {
  std::random_device random;
  return std::chrono::microseconds(std::uniform_int_distribution(500, 2500)(random));
}

}  // namespace

// A lock on the file itself would be left behind by the rename that replaces it. So the lock is on one byte
// of its folder. A folder takes only shared locks, so each claimant takes one and then looks for another's.
Descriptor lock_path(const std::string& path) {
  const std::string target = link_target(path);
  constexpr int attempts = 4;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    // Two that start together see each other, and both give way. Their pauses differ.
    if (attempt > 0) std::this_thread::sleep_for(random_pause());
    Descriptor folder(::open(folder_of(target).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    struct flock mine {};
    mine.l_type = F_RDLCK;
    mine.l_start = place_of_name(std::string_view(target).substr(target.rfind('/') + 1));
    mine.l_len = 1;
    struct flock rival = mine;
    rival.l_type = F_WRLCK;
    if (!folder || fcntl(folder.get(), F_OFD_SETLK, &mine) != 0 ||
        fcntl(folder.get(), F_OFD_GETLK, &rival) != 0)
      fail_with_errno("lock", path);
    if (rival.l_type == F_UNLCK) return folder;
  }
  return {};
}

}  // namespace phasor::io
