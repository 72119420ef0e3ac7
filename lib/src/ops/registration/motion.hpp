#pragma once

#include <array>
#include <complex>
#include <span>

#include "dsp/interpolator.hpp"
#include "dsp/pixels.hpp"
#include "phasor/image_lag.hpp"

namespace phasor::registration {

/// A place in an image, as x + iy. Since y runs downward, multiplying by exp(iθ) turns it clockwise.
using Point = std::complex<double>;

inline Point point_at(std::size_t y, std::size_t x) {
  return {static_cast<double>(x), static_cast<double>(y)};
}
inline Point centre_of(std::size_t height, std::size_t width) {
  return point_at(height - 1, width - 1) / 2.0;
}
inline Point centre_of(const Pixels& image) { return centre_of(image.height(), image.width()); }

inline std::size_t shortest_side(const Pixels& a, const Pixels& b) {
  return std::min({a.height(), a.width(), b.height(), b.width()});
}
inline std::array<Point, 4> corners_of(std::size_t height, std::size_t width) {
  return {0, point_at(0, width - 1), point_at(height - 1, 0), point_at(height - 1, width - 1)};
}
inline Point nearest_pixel(Point place) { return {std::round(place.real()), std::round(place.imag())}; }
inline double longer_axis(Point shift) { return std::max(std::abs(shift.real()), std::abs(shift.imag())); }
inline bool is_on(const Pixels& image, Point place) {
  return covers(place.imag(), image.height()) && covers(place.real(), image.width());
}

/// Takes a place in image A to the place in image B that shows the same.
struct Motion {
  /// The scale and the angle.
  Point gain = 1;
  Point offset = 0;

  static Motion between(Point in_a, Point in_b, Point gain) { return {gain, in_b - gain * in_a}; }
  static Motion of(const ImageLag& lag, Point centre);

  Point operator()(Point place) const { return gain * place + offset; }
  Motion inverse() const { return between(offset, 0, 1.0 / gain); }
  bool is_shift() const { return gain == 1.0; }
  /// The same motion between images whose pixels are `factor` times as large.
  Motion binned(double factor) const;
};

/// Fills a block of `height` by `width` with the image at motion(x + iy), mirrored beyond its borders. Its
/// rows lie `stride` apart.
template <class T>
void sample_image(const Pixels& image, const Motion& motion, std::size_t height, std::size_t width, T* out,
                  std::size_t stride);

/// Takes the pixels of row y from column x on.
template <class T>
using UseRun = FunctionRef<void(std::size_t y, std::size_t x, std::span<const T> values)>;

/// The same sampling for a whole plane, on several threads, but only of the places that the image covers.
template <class T>
void for_each_moved_run(ThreadPool& pool, const Pixels& image, const Motion& motion, std::size_t height,
                        std::size_t width, UseRun<T> use);

/// The scratch memory of that.
double moving_bytes(ThreadPool& pool, std::size_t width);

}  // namespace phasor::registration
