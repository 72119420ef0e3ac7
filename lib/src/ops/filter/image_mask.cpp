#include "ops/filter/image_filter.hpp"

namespace phasor::image_filter {
namespace {

/// The smoothest image that has the same jumps between opposite edges (Moisan's decomposition).
Array<float> smooth_component(Engine& engine, const Array<float>& image) {
  const Planes plane = planes_of(image.shape());
  const auto jumps = [&](std::size_t y, float* out) {
    const float* opposite = y == 0 || y + 1 == plane.height ? image.row(plane.height - 1 - y) : image.row(y);
    for (std::size_t x = 0; x < plane.width; ++x) out[x] = opposite[x] - image.row(y)[x];
    const float jump = image.row(y)[plane.width - 1] - image.row(y)[0];
    out[0] += jump;
    out[plane.width - 1] -= jump;
  };
  const auto curvature = [](std::size_t length) {
    std::vector<double> values(length);
    for (std::size_t bin = 0; bin < length; ++bin)
      values[bin] = -4 * square(std::sin(pi * bin_frequency(bin, length)));
    return values;
  };
  const std::vector<double> down = curvature(plane.height);
  const std::vector<double> across = curvature(plane.width);
  return with_gains(engine, plane, {nullptr, 0, jumps},
                    [&](std::size_t y, std::size_t x) { return y + x == 0 ? 0 : 1 / (down[y] + across[x]); });
}

}  // namespace

/// A mask's bins are those of the unpadded image, so the jumps between edges are set aside instead.
void apply_mask(Engine& engine, const Canvas& image, const Array<float>& mask) {
  const Planes plane{1, image.height, image.width};
  const auto gain = [&](std::size_t y, std::size_t x) {
    const auto index = [](std::size_t bin, std::size_t length) { return (length / 2 + bin) % length; };
    return std::min(mask.row(index(y, plane.height))[index(x, plane.width)],
                    mask.row(index(plane.height - y, plane.height))[index(plane.width - x, plane.width)]);
  };
  // A grating adds jumps of its own, so they are measured again as it disappears.
  Array<float> result(image.view());
  Array<float> smooth;
  for (int round = 0; round < 3; ++round) {
    smooth = smooth_component(engine, result);
    const auto periodic = [&](std::size_t y, float* out) {
      for (std::size_t x = 0; x < plane.width; ++x) out[x] = image.row(y)[x] - smooth.row(y)[x];
    };
    result = with_gains(engine, plane, {nullptr, 0, periodic}, gain);
    for (std::size_t i = 0; i < result.size(); ++i) result[i] += smooth[i];
  }
  const float slowest = (gain(1 % plane.height, 0) + gain(0, 1 % plane.width)) / 2;
  for (std::size_t i = 0; i < result.size(); ++i) image.pixels[i] = result[i] - (1 - slowest) * smooth[i];
}

}  // namespace phasor::image_filter
