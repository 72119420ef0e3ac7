#pragma once

#include "ops/registration/registration.hpp"

namespace phasor::registration {

/// Tiles are transformed at this size, and none is larger.
inline constexpr std::size_t tile_side = 64;

/// Windows of one size that cover the overlap of two images.
struct Tiling {
  struct Corner {
    std::size_t top;
    std::size_t left;
  };

  Tiling(const Pixels& a, const Pixels& b, const Motion& motion, Freedom freedom);

  Point centre(std::size_t tile) const {
    return point_at(corners[tile].top, corners[tile].left) + centre_of(height, width);
  }

  std::size_t height = 0;
  std::size_t width = 0;
  /// The distance between tiles, as a share of their size.
  double spacing = 0;
  /// In image A. Any leading few are spread over the whole overlap.
  std::vector<Corner> corners;
  /// Under Freedom::shift, the whole pixels by which B's tiles lie further on.
  std::optional<Point> whole_shift;
};

/// The normal equations for the shift that is left in one tile: information * shift = pull.
struct TileShift {
  double xx = 0;
  double xy = 0;
  double yy = 0;
  Point pull = 0;
};

/// Of the first `count` tiles, once `motion` is taken out.
std::vector<TileShift> tile_shifts(Engine& engine, const Pixels& a, const Pixels& b, const Motion& motion,
                                   const Tiling& tiling, std::size_t count);

}  // namespace phasor::registration
