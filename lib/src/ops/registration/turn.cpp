#include <algorithm>
#include <numeric>
#include <optional>

#include "dsp/correlation.hpp"
#include "ops/registration/registration.hpp"

namespace phasor::registration {
namespace {

/// A little beyond the promised 0.7 to 1.4, either way round.
constexpr double largest_sweep_scale = 1.45;
/// Neighbouring trials differ by this many pixels at the rim, so the nearest one is under a pixel off.
constexpr double rim_step = 1.7;
/// In cycles per pixel. Finer detail would not forgive that error.
constexpr double sweep_bandwidth = 0.25;
constexpr std::size_t gains_kept = 12;

/// The image about its centre, turned and enlarged by `gain`.
Array<float> regained(const Array<float>& image, Point gain, std::size_t height, std::size_t width) {
  const Pixels source(image);
  Array<float> result({height, width});
  sample_image(source, Motion::between(centre_of(height, width), centre_of(source), 1.0 / gain), height,
               width, result.data());
  return result;
}

/// Fades all but the inscribed disc to its mean, so that every angle sees the same pixels.
void keep_disc(Array<float>& image) {
  const std::size_t side = image.shape()[0];
  const double radius = static_cast<double>(side) / 2;
  std::vector<double> weights(image.size());
  double sum = 0;
  double total = 0;
  for (std::size_t i = 0; i < image.size(); ++i) {
    const double inset = 1 - std::abs(point_at(i / side, i % side) - centre_of(side, side)) / radius;
    constexpr double ramp = 0.25;
    weights[i] = square(std::sin(pi / 2 * std::clamp(inset / ramp, 0.0, 1.0)));
    sum += weights[i] * image[i];
    total += weights[i];
  }
  for (std::size_t i = 0; i < image.size(); ++i)
    image[i] = static_cast<float>((image[i] - sum / total) * weights[i]);
}

/// The height of the phase correlation's peak, [angles, scales], between the turned middle of `small` and the
/// shrunken `large`. One image takes the angles and the other the scales, so most trials are a single
/// inverse transform. `zoom` brings both to the working size.
Array<float> sweep_heights(Engine& engine, const Array<float>& small, const Array<float>& large, double zoom,
                           std::size_t side, std::size_t angles, const std::vector<double>& scales) {
  const auto shrunken = [&](std::size_t axis, double scale) {
    return static_cast<std::size_t>(static_cast<double>(large.shape()[axis]) * zoom / scale);
  };
  // Only the peak's height matters, so it may wrap around.
  std::vector<std::optional<CorrelationPlane>> planes(engine.pool().slots_for(angles));
  const auto plane_for = [&](std::size_t slot) -> CorrelationPlane& {
    if (!planes[slot])
      planes[slot].emplace(engine, std::max(side, shrunken(0, scales[0])),
                           std::max(side, shrunken(1, scales[0])));
    return *planes[slot];
  };
  std::vector<Array<Complex>> scaled(scales.size());
  engine.pool().for_ranges(
      scales.size(), 1, planes.size(), [&](std::size_t i, std::size_t, std::size_t slot) {
        scaled[i] = plane_for(slot).phases(
            regained(large, zoom / scales[i], shrunken(0, scales[i]), shrunken(1, scales[i])));
      });
  Array<float> heights({angles, scales.size()});
  engine.pool().for_ranges(angles, 1, planes.size(), [&](std::size_t angle, std::size_t, std::size_t slot) {
    Array<float> disc =
        regained(small, std::polar(zoom, 2 * pi * static_cast<double>(angle) / static_cast<double>(angles)),
                 side, side);
    keep_disc(disc);
    const Array<Complex> turned = plane_for(slot).phases(disc);
    Array<float> surface;
    for (std::size_t i = 0; i < scales.size(); ++i) {
      plane_for(slot).correlate(turned, scaled[i], sweep_bandwidth, surface);
      heights.row(angle)[i] = highest_of(surface);
    }
  });
  return heights;
}

}  // namespace

// Every angle and scale is tried. Matching magnitude spectra (the Fourier-Mellin method) is quicker, but it
// needs the images to share most of their content, which a scale of 0.7 already rules out.
std::vector<Point> likely_gains(Engine& engine, const Pixels& a, const Pixels& b, std::size_t side) {
  if (a.area() > b.area()) {
    std::vector<Point> gains = likely_gains(engine, b, a, side);
    for (Point& gain : gains) gain = 1.0 / gain;
    return gains;
  }
  const std::size_t shortest = std::min({a.height(), a.width(), b.height(), b.width()});
  side = std::min(side, shortest);
  const std::size_t factor = (shortest + side / 2) / side;
  const std::size_t binned_side = shortest / factor;
  const auto angles = 4 * static_cast<std::size_t>(std::ceil(pi * static_cast<double>(side) / rim_step / 4));
  const double step = 2 * pi / static_cast<double>(angles);
  const auto reach = static_cast<int>(std::lround(std::log(largest_sweep_scale) / step));
  std::vector<double> scales;
  for (int i = -reach; i <= reach; ++i) scales.push_back(std::exp(i * step));
  const Array<float> heights =
      sweep_heights(engine, binned(engine.pool(), a, factor), binned(engine.pool(), b, factor),
                    static_cast<double>(side) / static_cast<double>(binned_side), side, angles, scales);

  std::vector<std::size_t> order(heights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t trial) { return heights[trial]; });
  std::vector<Point> gains;
  for (const std::size_t trial : order) {
    const std::size_t angle = trial / scales.size();
    const Point gain = std::polar(scales[trial % scales.size()], step * static_cast<double>(angle));
    const auto is_neighbour = [&](Point other) { return std::abs(gain / other - 1.0) < 2.5 * step; };
    if (std::ranges::none_of(gains, is_neighbour)) gains.push_back(gain);
    if (gains.size() == gains_kept) break;
  }
  return gains;
}

}  // namespace phasor::registration
