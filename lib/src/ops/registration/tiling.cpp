#include <algorithm>
#include <numbers>

#include "core/numeric.hpp"
#include "dsp/interpolator.hpp"
#include "ops/registration/tiles.hpp"

namespace phasor::registration {
namespace {

/// Tiles share their faded borders.
constexpr double usual_tile_spacing = 0.7;
/// Under a turn, tiles that stick out are dropped, so a small overlap needs them closer.
constexpr double close_tile_spacing = 0.4;
/// An angle shows as a difference between tiles, so there must be several across the overlap.
constexpr double least_tiles_across = 2.5;
constexpr double smallest_turned_tile = 12;
constexpr std::size_t fewest_tile_pixels = 16;

/// Evenly spread starts of tiles within a run of pixels.
std::vector<std::size_t> tile_starts(std::size_t first, std::size_t length, std::size_t tile,
                                     double spacing) {
  if (length < tile) return {};
  const std::size_t slack = length - tile;
  const auto steps =
      static_cast<std::size_t>(std::ceil(static_cast<double>(slack) / (spacing * static_cast<double>(tile))));
  std::vector<std::size_t> starts{first};
  for (std::size_t step = 1; step <= steps; ++step) starts.push_back(first + slack * step / steps);
  return starts;
}

std::array<Point, 4> corners_of(std::size_t top, std::size_t left, std::size_t height, std::size_t width) {
  return {point_at(top, left), point_at(top, left + width - 1), point_at(top + height - 1, left),
          point_at(top + height - 1, left + width - 1)};
}

/// The first pixel and the length of what `places` span of an axis.
std::pair<std::size_t, std::size_t> spanned(std::initializer_list<double> places, std::size_t size) {
  const auto within = [size](double place) {
    return static_cast<std::size_t>(std::clamp(std::round(place), 0.0, static_cast<double>(size)));
  };
  const std::size_t first = within(std::min(places));
  return {first, within(std::max(places) + 1) - first};
}

}  // namespace

Tiling::Tiling(const Pixels& a, const Pixels& b, const Motion& motion, Freedom freedom)
    : spacing(usual_tile_spacing) {
  if (freedom == Freedom::shift)
    whole_shift = {std::round(motion.offset.real()), std::round(motion.offset.imag())};
  const Motion placed = whole_shift ? Motion{1, *whole_shift} : motion;
  std::array<Point, 4> outline = corners_of(0, 0, b.height(), b.width());
  for (Point& corner : outline) corner = placed.inverse()(corner);
  const auto [top, tall] =
      spanned({outline[0].imag(), outline[1].imag(), outline[2].imag(), outline[3].imag()}, a.height());
  const auto [left, wide] =
      spanned({outline[0].real(), outline[1].real(), outline[2].real(), outline[3].real()}, a.width());
  height = std::min(tile_side, tall);
  width = std::min(tile_side, wide);
  if (!whole_shift) {
    const double shortest =
        std::min(static_cast<double>(std::min(tall, wide)),
                 static_cast<double>(std::min(b.height(), b.width())) / std::abs(motion.gain));
    height = width = static_cast<std::size_t>(
        std::clamp(shortest / least_tiles_across, smallest_turned_tile, double{tile_side}));
    if (shortest < 2 * least_tiles_across * tile_side) spacing = close_tile_spacing;
  }
  if (height * width < fewest_tile_pixels) return;

  const auto is_inside_b = [&](Point place) {
    return covers(placed(place).imag(), b.height()) && covers(placed(place).real(), b.width());
  };
  // Multiples of the golden ratio fill a circle evenly, however many of them are taken.
  std::vector<std::pair<double, Corner>> ranked;
  for (const std::size_t y : tile_starts(top, tall, height, spacing)) {
    for (const std::size_t x : tile_starts(left, wide, width, spacing)) {
      if (std::ranges::all_of(corners_of(y, x, height, width), is_inside_b))
        ranked.push_back({std::fmod(static_cast<double>(ranked.size()) * std::numbers::phi, 1.0), {y, x}});
    }
  }
  std::ranges::sort(ranked, {}, &std::pair<double, Corner>::first);
  for (const auto& entry : ranked) corners.push_back(entry.second);
}

}  // namespace phasor::registration
