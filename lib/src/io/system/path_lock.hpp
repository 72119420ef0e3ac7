#pragma once

#include <string>

#include "io/system/descriptor.hpp"

namespace phasor::io {

/// Claims a file's name among the processes of this machine, whether or not the file exists, and across its
/// replacement. The claim lasts while the descriptor is open, and leaves nothing on the disk. The descriptor
/// is closed if somebody else holds the claim.
Descriptor lock_path(const std::string& path);

}  // namespace phasor::io
