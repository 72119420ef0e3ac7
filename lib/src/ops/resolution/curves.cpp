#include "ops/resolution/curves.hpp"

#include "core/numeric.hpp"
#include "phasor/image_lag.hpp"

namespace phasor {

void ParabolaFit::add(double x, double y, double weight) {
  for (std::size_t power = 0; power < x_moments_.size(); ++power, weight *= x) {
    x_moments_[power] += weight;
    if (power < y_moments_.size()) y_moments_[power] += weight * y;
  }
}

std::array<double, 3> ParabolaFit::solve() const {
  const auto [s0, s1, s2, s3, s4] = x_moments_;
  const auto [t0, t1, t2] = y_moments_;
  // The normal equations are symmetric, and so are their cofactors.
  const double c00 = s2 * s4 - s3 * s3;
  const double c01 = s2 * s3 - s1 * s4;
  const double c02 = s1 * s3 - s2 * s2;
  const double c11 = s0 * s4 - s2 * s2;
  const double c12 = s1 * s2 - s0 * s3;
  const double c22 = s0 * s2 - s1 * s1;
  const double determinant = s0 * c00 + s1 * c01 + s2 * c02;
  constexpr double singular = 1e-12;
  if (!(determinant > singular * s0 * s2 * s4)) return {s0 > 0 ? t0 / s0 : 0, 0, 0};
  return {(c00 * t0 + c01 * t1 + c02 * t2) / determinant, (c01 * t0 + c11 * t1 + c12 * t2) / determinant,
          (c02 * t0 + c12 * t1 + c22 * t2) / determinant};
}

double tukey_window(double position, double flat) {
  return raised_cosine((1 - std::abs(position)) / (1 - flat));
}

double first_fall_below(std::span<const double> curve, double level) {
  for (std::size_t i = 1; i < curve.size(); ++i) {
    if (curve[i - 1] >= level && curve[i] < level)
      return static_cast<double>(i) - (level - curve[i]) / (curve[i - 1] - curve[i]);
  }
  return NAN;
}

void require_measurable_plane(const ArrayView& image, const PixelSize& pixel) {
  constexpr std::size_t shortest_side = 16;
  if (!(pixel.y > 0 && pixel.x > 0)) throw Error(ErrorKind::usage, "a pixel size must be above 0");
  if (image.shape.size() != 2)
    throw Error(ErrorKind::input, codes::not_one_image,
                "is " + format_shape(image.shape) + ", not one image");
  if (std::ranges::min(image.shape) < shortest_side) {
    throw Error(ErrorKind::input, "is only " + format_shape(image.shape) + "; give an image of at least " +
                                      format_shape({shortest_side, shortest_side}));
  }
  require_finite(image);
}

double bytes_needed(const Engine& engine, const ResolutionOptions&, std::size_t height, std::size_t width) {
  // The ring correlation takes more: it registers the images, and then holds the bins of both.
  return std::max(bytes_needed(engine, ImageLagOptions{}, height, width),
                  2.5 * sizeof(float) * static_cast<double>(height) * static_cast<double>(width + 2));
}

}  // namespace phasor
