#pragma once

#include <limits>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"

namespace phasor {

struct ImageLag {
  double dy = 0;
  double dx = 0;
  double confidence = 0;
};

/// How far down and right the 2-D image b shows what a shows, by phase correlation. Sizes may differ.
ImageLag find_image_lag(Engine& engine, const ArrayView& a, const ArrayView& b,
                        double max_lag = std::numeric_limits<double>::infinity());

}  // namespace phasor
