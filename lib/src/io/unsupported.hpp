#pragma once

#include <string>

#include "io/system/source.hpp"

namespace phasor::io {

/// Throws if the source is in a format that is known but not read, naming a command that converts `path`.
void reject_unsupported(Source& source, const std::string& path);

}  // namespace phasor::io
