#pragma once

#include <string>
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

/// As `compare`, and sets each element of `is_mismatch` that counts as one.
Comparison compare_and_mark(const ArrayView& a, const ArrayView& b, const CompareOptions& options,
                            std::vector<bool>& is_mismatch);
/// For people: how many values differ, where they lie, and by how much.
std::string describe_mismatches(const ArrayView& a, const ArrayView& b, const CompareOptions& options);

}  // namespace phasor
