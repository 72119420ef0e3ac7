#include "io/system/paths.hpp"

#include <unistd.h>

#include <array>
#include <charconv>
#include <climits>
#include <cstdlib>

namespace phasor::io {
namespace {

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> real{};
  return realpath(path.c_str(), real.data()) != nullptr ? real.data() : "";
}

}  // namespace

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

std::string link_target(std::string path) {
  std::array<char, PATH_MAX> target{};
  constexpr int most_links = 40;  // the kernel's own limit
  for (int depth = 0; depth < most_links && !descriptor_link(path); ++depth) {
    const ssize_t length = readlink(path.c_str(), target.data(), target.size());
    if (length <= 0) break;
    path = (target[0] == '/' ? "" : folder_of(path)).append(target.data(), length);
  }
  return path;
}

std::optional<DescriptorLink> descriptor_link(const std::string& path) {
  int number = 0;
  const char* end = path.data() + path.size();
  const auto [rest, error] = std::from_chars(path.data() + (path.rfind('/') + 1), end, number);
  if (error != std::errc{} || rest != end) return std::nullopt;
  const std::string folder = real_path(folder_of(path));
  if (folder == "/dev/fd") return DescriptorLink{number, true};  // on Linux, this leads into /proc
  if (!folder.starts_with("/proc/") || !folder.ends_with("/fd")) return std::nullopt;
  return DescriptorLink{number, folder.starts_with(real_path("/proc/self") + "/")};
}

}  // namespace phasor::io
