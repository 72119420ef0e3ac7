#pragma once

#include "phasor/image_filter.hpp"

namespace phasor {

/// Superseded by bytes_needed. This is for each pixel of a plane, on one thread.
inline double filter_image_bytes(const ImageFilterOptions& options, std::size_t height, std::size_t width) {
  return bytes_needed(Engine({.threads = 1}), options, height, width) /
         std::max(1.0, static_cast<double>(height) * static_cast<double>(width));
}

}  // namespace phasor
