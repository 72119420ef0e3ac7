#pragma once

#include "phasor/io.hpp"

namespace phasor::io {

/// Throws ErrorKind::usage for options that are wrong whatever the file holds.
void reject_senseless_options(const ReadOptions& options);

}  // namespace phasor::io
