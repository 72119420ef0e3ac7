#pragma once

#include <algorithm>

#include "io/bytes.hpp"

namespace phasor::io {

/// Calls `use` with a PNG filter's prediction of a byte, as a function of those to its left, above it, and in
/// the corner between them.
template <class Use>
void with_predictor(int filter, const Use& use) {
  switch (filter) {
    case 0:
      return use([](int, int, int) { return 0; });
    case 1:
      return use([](int left, int, int) { return left; });
    case 2:
      return use([](int, int above, int) { return above; });
    case 3:
      return use([](int left, int above, int) { return (left + above) >> 1; });
    case 4:
      // Paeth's choice without branches, which a photograph would make unpredictable.
      return use([](int left, int above, int corner) {
        const int threshold = 3 * corner - above - left;
        const int lower = std::min(left, above);
        const int higher = std::max(left, above);
        const int unless_lower = threshold <= lower ? higher : corner;
        return higher <= threshold ? lower : unless_lower;
      });
    default:
      fail_damaged("a PNG row has an unknown filter");
  }
}

}  // namespace phasor::io
