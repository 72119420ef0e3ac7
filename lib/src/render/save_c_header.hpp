#pragma once

#include "phasor/render/formats.hpp"

namespace phasor::render {

/// The array is named after the file.
void save_c_header(const Result& result, const Target& target);

}  // namespace phasor::render
