#pragma once

#include "phasor/array.hpp"

namespace phasor {

/// Notices doubles that are all so small that a result would be rounded to zeros.
class Faintness {
 public:
  /// About the smallest normal float.
  static constexpr double least_in_single = 1e-37;
  /// The square of a smaller sample would lose its digits in a double.
  static constexpr double least_in_squares = 1e-140;

  Faintness() = default;
  explicit Faintness(const ArrayView& values) { add(values); }

  /// It costs nothing once an ordinary value has come.
  void add(const ArrayView& values);
  /// Throws ErrorKind::input if the values so far are all below `least`, and yet not all 0.
  void require_above(double least) const;

 private:
  /// It is not kept up beyond least_in_single.
  double largest_ = 0;
};

}  // namespace phasor
