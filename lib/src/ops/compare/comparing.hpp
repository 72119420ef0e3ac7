#pragma once

#include <vector>

#include "phasor/compare.hpp"

namespace phasor {

/// Without axes of length 1, unless that leaves none.
inline Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape.empty() ? Shape{1} : shape;
}

/// Round numbers near a fitted scale, the roundest first, and at last the fitted one itself.
std::vector<double> round_scales_near(double fitted);

}  // namespace phasor
