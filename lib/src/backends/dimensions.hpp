#pragma once

#include <cstddef>
#include <vector>

namespace phasor {

/// One axis of the samples and of their bins. Each stride counts its own array's elements.
struct Dimension {
  /// Of the samples.
  std::size_t length;
  std::ptrdiff_t sample_stride;
  std::ptrdiff_t bin_stride;
};

/// A transform of any shape.
struct Dimensions {
  /// There is at least one. A real transform halves the last.
  std::vector<Dimension> transformed;
  std::vector<Dimension> others;
  /// Set if the arrays are row-major and all their axes are transformed. More arrays may then follow them.
  bool is_row_major = false;
};

}  // namespace phasor
