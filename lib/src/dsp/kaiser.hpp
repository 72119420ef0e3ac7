#pragma once

#include <cmath>

#include "core/numeric.hpp"

namespace phasor {

/// The modified Bessel function of the first kind and order 0, by its power series.
inline double bessel_i0(double x) {
  double sum = 1;
  double term = 1;
  for (int k = 1; term > 1e-17 * sum; ++k) {
    term *= square(x / (2 * k));
    sum += term;
  }
  return sum;
}

/// Kaiser's window times bessel_i0(beta). `position` runs from -1 to 1.
inline double unscaled_kaiser(double beta, double position) {
  return bessel_i0(beta * std::sqrt(std::max(0.0, 1 - position * position)));
}

/// The window that gives a windowed sinc a chosen stop-band attenuation, above 50 dB (Kaiser,
/// "Nonrecursive digital filter design using the I0-sinh window function", 1974).
class KaiserWindow {
 public:
  explicit KaiserWindow(double attenuation_db)
      : attenuation_db_(attenuation_db), beta_(0.1102 * (attenuation_db - 8.7)), peak_(bessel_i0(beta_)) {}

  /// The taps on either side of the centre, for a transition of `width` cycles per sample.
  double half_length(double width) const {
    return std::ceil((attenuation_db_ - 7.95) / (2.285 * 4 * pi * width));
  }

  /// `position` runs from -1 to 1.
  double operator()(double position) const { return unscaled_kaiser(beta_, position) / peak_; }

 private:
  double attenuation_db_;
  double beta_;
  double peak_;
};

}  // namespace phasor
