#pragma once

#include "phasor/image_lag.hpp"

namespace phasor {

/// Superseded by bytes_needed. This is for each pixel, on one thread.
inline double image_lag_bytes(std::size_t height, std::size_t width) {
  return bytes_needed(Engine({.threads = 1}), ImageLagOptions{}, height, width) /
         std::max(1.0, static_cast<double>(height) * static_cast<double>(width));
}

}  // namespace phasor
