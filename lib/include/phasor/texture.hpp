#pragma once

#include <vector>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"
#include "phasor/units.hpp"

namespace phasor {

struct TextureSummary {
  /// Along the fibres, anticlockwise on screen, in [0, 180).
  double orientation_deg = 0;
  /// 0 for no preferred direction, 1 for perfect stripes.
  double coherence = 0;
  /// 1 plus the RMS gradient, less what noise adds, over the contrast of the whole image's large shapes. It
  /// ranks pictures of one scene, and is 0 for a constant image.
  double sharpness = 0;
};

struct TextureOptions {
  /// The side of map_texture's tiles, in pixels. 0 makes one tile of the whole image.
  std::size_t tile = 0;
  /// Hears that the orientation of a single tile may not be that of the texture.
  Notify notify = {};
  /// The orientation and the coherence are those of the scene, where pixels are not square.
  PixelSize pixel = {};
};

/// From the structure tensor of the last two axes, summed over any others.
TextureSummary summarize_texture(Engine& engine, const ArrayView& image, const Notify& notify = {});

struct TextureMap {
  /// The centres of the tiles, in pixels.
  std::vector<double> rows;
  std::vector<double> columns;
  /// Row by row.
  std::vector<TextureSummary> tiles;
  std::size_t side = 0;
  PixelSize pixel = {};
};

/// Smaller tiles than this would be smaller than the gradient's own reach.
inline constexpr std::size_t smallest_texture_tile = 4;

/// The same for each tile. What is left at the bottom or right is a tile of its own if it is
/// at least half of one, and otherwise joins its neighbour.
TextureMap map_texture(Engine& engine, const ArrayView& image, const TextureOptions& options);

/// The most that map_texture or summarize_texture allocates for `planes` planes of this size.
double bytes_needed(const Engine& engine, const TextureOptions& options, std::size_t height,
                    std::size_t width, std::size_t planes = 1);

}  // namespace phasor

namespace phasor::codes {
/// A few strong edges, shading or scan lines pull the orientation away from that of the texture.
inline constexpr Code swayed_orientation{"swayed_orientation"};
}  // namespace phasor::codes

#include "phasor/legacy/texture.hpp"
