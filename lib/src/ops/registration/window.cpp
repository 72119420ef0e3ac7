#include "ops/registration/window.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "core/numeric.hpp"
#include "ops/registration/tiles.hpp"

namespace phasor::registration {

TileWindow::Profile::Profile(std::size_t length, double offset) : weights(length, 1), places(length) {
  assert(length <= tile_side && std::abs(offset) <= 1);
  constexpr std::size_t shortest_faded = 5;
  double moment = 0;
  for (std::size_t i = 0; i < length; ++i) {
    if (length >= shortest_faded) {
      const double position = (static_cast<double>(i) - offset) / static_cast<double>(length - 1);
      weights[i] = static_cast<float>(
          square(std::sin(pi / 2 * std::clamp(4 * std::min(position, 1 - position), 0.0, 1.0))));
    }
    total += weights[i];
    moment += weights[i] * static_cast<double>(i);
  }
  for (std::size_t i = 0; i < length; ++i) {
    places[i] = static_cast<float>(static_cast<double>(i) - moment / total);
    spread += weights[i] * square(places[i]);
  }
  if (length == 1) spread = 1;
}

void TileWindow::apply(const float* tile, float* __restrict out, std::size_t out_stride) const {
  const std::size_t height = down_.weights.size();
  const std::size_t width = across_.weights.size();
  const float* weights = across_.weights.data();
  const float* places = across_.places.data();
  // Distances from the first pixel keep a constant exact.
  const float first = tile[0];
  std::array<float, tile_side> sums{};
  std::array<float, tile_side> moments{};
  for (std::size_t y = 0; y < height; ++y) {
    const float weight = down_.weights[y];
    const float arm = weight * down_.places[y];
    for (std::size_t x = 0; x < width; ++x) {
      sums[x] += weight * (tile[y * width + x] - first);
      moments[x] += arm * (tile[y * width + x] - first);
    }
  }
  const auto fitted = [&](double norm, const auto& term) {
    return static_cast<float>(sum_in_lanes(width, term) / norm);
  };
  const float mean = fitted(down_.total * across_.total, [&](std::size_t x) { return sums[x] * weights[x]; });
  const float slope_down =
      fitted(down_.spread * across_.total, [&](std::size_t x) { return moments[x] * weights[x]; });
  const float slope_across =
      fitted(down_.total * across_.spread, [&](std::size_t x) { return sums[x] * weights[x] * places[x]; });
  for (std::size_t y = 0; y < height; ++y) {
    const float level = first + mean + slope_down * down_.places[y];
    const float weight = down_.weights[y];
    for (std::size_t x = 0; x < width; ++x)
      out[y * out_stride + x] =
          (tile[y * width + x] - level - slope_across * places[x]) * weight * weights[x];
  }
}

}  // namespace phasor::registration
