#pragma once

#include <string>

#include "phasor/array.hpp"

namespace phasor::io {

/// The samples that an earlier run left pending, or zeros if the file does not exist. The file holds values
/// of `type` times `scale`.
AnyArray load_delay_state(const std::string& path, ElementType type, const Shape& shape, double scale = 1);

}  // namespace phasor::io
