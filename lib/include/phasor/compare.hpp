#pragma once

#include <optional>

#include "phasor/array.hpp"
#include "phasor/error.hpp"

namespace phasor {

struct CompareOptions {
  /// An element passes if |a - b| <= atol + rtol * |b|. NaN never passes.
  double atol = 0;
  double rtol = 0;
  /// Measures differences around a circle of this length. 0 for a line.
  double period = 0;
  /// Multiplies a.
  double scale = 1;
};

struct Comparison {
  double max_abs = 0;
  double rms = 0;
  /// The norm of a - b over that of b.
  double relative_l2 = 0;
  std::size_t mismatches = 0;
  /// A row-major offset.
  std::optional<std::size_t> first_mismatch;
};

/// Axes of length 1 are ignored; shapes that still differ throw ErrorKind::input.
Comparison compare(const ArrayView& a, const ArrayView& b, const CompareOptions& options = {});

}  // namespace phasor

namespace phasor::codes {
/// The two arrays cannot be laid over each other.
inline constexpr Code shapes_differ{"shapes_differ"};
/// A period was given for complex numbers.
inline constexpr Code complex_angles{"complex_angles"};
}  // namespace phasor::codes
