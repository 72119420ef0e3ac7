#pragma once

#include <array>
#include <span>

#include "phasor/resolution.hpp"

/// What the two measurements of resolution share.
namespace phasor {

/// A result counts as wrong, and gets a warning, if a flaw moves it by more than this share.
inline constexpr double resolution_tolerance = 0.03;

/// The weighted least-squares parabola through points that are added one by one.
class ParabolaFit {
 public:
  void add(double x, double y, double weight = 1);
  /// The factors of 1, x and x². With fewer than three different x, it is the mean.
  std::array<double, 3> solve() const;

 private:
  std::array<double, 5> x_moments_{};
  std::array<double, 3> y_moments_{};
};

/// The Tukey window, at `position` from -1 to 1. It is 1 within `flat` of the middle.
double tukey_window(double position, double flat);

/// The index, between two, at which a curve first falls from `level` or above to below it. NaN if it never
/// does.
double first_fall_below(std::span<const double> curve, double level);

/// Throws ErrorKind::input unless this is one finite plane that is large enough to measure.
void require_measurable_plane(const ArrayView& image, const PixelSize& pixel);

}  // namespace phasor
