#pragma once

#include <string>

namespace phasor::io {

/// A whole file as it is. "-" is standard input.
std::string read_bytes(const std::string& path);

}  // namespace phasor::io
