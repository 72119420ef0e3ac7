#include <algorithm>

#include "ops/filter/image_filter.hpp"

namespace phasor::image_filter {
namespace {

Array<float> inverse_laplacian(ThreadPool& pool, std::size_t height, std::size_t width) {
  const std::vector<double> down = curvatures(height);
  const std::vector<double> across = curvatures(width);
  return gains_of(pool, height, width,
                  [&](std::size_t y, std::size_t x) { return y + x == 0 ? 0 : -1 / (down[y] + across[x]); });
}

/// The smoothest image that has the same jumps between opposite edges (Moisan, "Periodic plus smooth image
/// decomposition", 2011). `integrate` has the gains of inverse_laplacian.
Array<float> smooth_component(PlaneFilter& integrate, const Canvas& image) {
  return integrate.apply([&](std::size_t y, float* out) {
    const float* opposite = y == 0 || y + 1 == image.height ? image.row(image.height - 1 - y) : image.row(y);
    for (std::size_t x = 0; x < image.width; ++x) out[x] = opposite[x] - image.row(y)[x];
    const float jump = image.row(y)[image.width - 1] - image.row(y)[0];
    out[0] += jump;
    out[image.width - 1] -= jump;
  });
}

/// A mask's bins are those of the unpadded image, so the jumps between edges are set aside instead.
void apply_periodic_gains(Engine& engine, const Canvas& image, Array<float> gains) {
  const float slowest = (gains.row(1 % image.height)[0] + gains.row(0)[1 % image.width]) / 2;
  PlaneFilter filter(engine, image.width, std::move(gains));
  PlaneFilter integrate(engine, image.width, inverse_laplacian(engine.pool(), image.height, image.width));
  // A grating adds jumps of its own, so they are measured again as it disappears.
  constexpr int rounds = 3;
  Array<float> result(image.view());
  for (int round = 1; round <= rounds; ++round) {
    const Array<float> smooth = smooth_component(integrate, {result.data(), image.height, image.width});
    filter.apply(
        [&](std::size_t y, float* out) {
          std::transform(image.row(y), image.row(y + 1), smooth.row(y), out, std::minus{});
        },
        result);
    const float kept = round < rounds ? 1 : slowest;
    for (std::size_t i = 0; i < result.size(); ++i) result[i] += kept * smooth[i];
  }
  image.copy_from(result);
}

}  // namespace

void apply_mask(Engine& engine, const Canvas& image, const Array<float>& mask) {
  const bool is_half = mask.shape()[1] != image.width;
  const auto gain = [&](std::size_t y, std::size_t x) {
    if (is_half) {
      const bool holds_twin = x == 0 || 2 * x == image.width;
      return std::min(mask.row(y)[x], mask.row(holds_twin ? (image.height - y) % image.height : y)[x]);
    }
    const auto index = [](std::size_t bin, std::size_t length) { return (length / 2 + bin) % length; };
    return std::min(mask.row(index(y, image.height))[index(x, image.width)],
                    mask.row(index(image.height - y, image.height))[index(image.width - x, image.width)]);
  };
  apply_periodic_gains(engine, image, gains_of(engine.pool(), image.height, image.width, gain));
}

}  // namespace phasor::image_filter
