#pragma once

#include <optional>

#include "phasor/array.hpp"
#include "phasor/bindings.hpp"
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
  /// If set, the arrays agree when their relative L2 error is at most this. Without `atol` and `rtol`, arrays
  /// that agree then have no mismatches, and in others an element fails if its error is above l2 times the
  /// RMS of b.
  std::optional<double> l2 = {};
};

struct Comparison {
  double max_abs = 0;
  double rms = 0;
  /// The norm of a - b over that of b.
  double relative_l2 = 0;
  std::size_t mismatches = 0;
  /// A row-major offset.
  std::optional<std::size_t> first_mismatch;
  /// By CompareOptions::l2 if that is set; otherwise whether there are no mismatches.
  bool agrees = false;
};
template <>
inline constexpr auto bound_fields<Comparison> =
    std::tuple{&Comparison::max_abs, &Comparison::rms, &Comparison::relative_l2, &Comparison::mismatches,
               &Comparison::first_mismatch};

/// Axes of length 1 are ignored; shapes that still differ, and empty arrays, throw ErrorKind::input.
Comparison compare(const ArrayView& a, const ArrayView& b, const CompareOptions& options = {});

/// `options.scale` times a, less b, in the shape of b: as float64, or complex128 if either is complex.
AnyArray difference(const ArrayView& a, const ArrayView& b, const CompareOptions& options = {});

/// The real factor for a that brings it closest to b, by least squares. A round number near it, such as a
/// power of two, is preferred if the arrays then agree under `options`, whose own scale is not used.
double fit_scale(const ArrayView& a, const ArrayView& b, CompareOptions options = {});

}  // namespace phasor

namespace phasor::codes {
/// The two arrays cannot be laid over each other.
inline constexpr Code shapes_differ{"shapes_differ"};
/// A period was given for complex numbers.
inline constexpr Code complex_angles{"complex_angles"};
}  // namespace phasor::codes
