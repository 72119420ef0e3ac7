#pragma once

#include <optional>
#include <string>

namespace phasor::io {

/// With its last slash.
std::string folder_of(const std::string& path);

/// Follows links, even to a file that does not exist yet. It stops at a link to a process's open file, such
/// as /proc/self/fd/3, because what that stands for is more than a name.
std::string link_target(std::string path);

struct DescriptorLink {
  int number;
  bool is_ours;
};

/// What `path` itself stands for, if it is such a link.
std::optional<DescriptorLink> descriptor_link(const std::string& path);

}  // namespace phasor::io
