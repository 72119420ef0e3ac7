#include "phasor/render/texture_view.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/numeric.hpp"
#include "phasor/text.hpp"

namespace phasor::render {
namespace {

void add_texture_columns(io::Table& table, std::span<const TextureSummary> tiles) {
  const auto add = [&](const char* name, auto field) {
    std::vector<float> values(tiles.size());
    std::ranges::transform(tiles, values.begin(), [&](const TextureSummary& tile) {
      return static_cast<float>(std::invoke(field, tile));
    });
    table.columns.push_back(io::column_of(name, std::move(values)));
  };
  // Rounding must not carry an angle out of [0, 180).
  add("orientation_deg",
      [](const TextureSummary& tile) { return tile.orientation_deg < 179.99999 ? tile.orientation_deg : 0; });
  add("coherence", &TextureSummary::coherence);
  add("sharpness", &TextureSummary::sharpness);
}

struct TextureReport {
  Figure figure() const {
    Picture picture{Array<std::uint8_t>(ArrayView(backdrop.levels)),
                    {},
                    backdrop.low,
                    backdrop.high,
                    "Value",
                    Colormap::gray,
                    Pooling::mean};
    Figure figure = image_figure(std::move(picture), title);
    figure.subtitle =
        "Orientation in tiles of " + std::to_string(map.side) + " pixels; length shows coherence";
    // A little short of the tile, so that neighbours do not join.
    const double longest_half =
        0.45 * static_cast<double>(std::min({map.side, backdrop.height(), backdrop.width()}));
    for (std::size_t i = 0; i < map.tiles.size(); ++i) {
      const Point centre{map.columns[i % map.columns.size()], map.rows[i / map.columns.size()]};
      const double angle = -map.tiles[i].orientation_deg / degrees_per_radian;
      const std::complex<double> arm =
          std::polar(longest_half * map.tiles[i].coherence,
                     std::atan2(std::sin(angle) / map.pixel.y, std::cos(angle) / map.pixel.x));
      if (map.tiles[i].coherence > 0)
        figure.segments.push_back(
            {{centre.x - arm.real(), centre.y - arm.imag()}, {centre.x + arm.real(), centre.y + arm.imag()}});
    }
    return figure;
  }

  io::Table table() const {
    io::Table table{map.tiles.size(),
                    {io::column_of("row", map.rows, map.columns.size()), io::column_of("col", map.columns)}};
    add_texture_columns(table, map.tiles);
    return table;
  }

  std::vector<std::string> summary() const {
    const auto [least, most] = std::ranges::minmax(map.tiles, {}, &TextureSummary::coherence);
    return {title + ": " + format_shape({map.rows.size(), map.columns.size()}) + " tiles, coherence from " +
            rounded(least.coherence, 2) + " to " + rounded(most.coherence, 2)};
  }

  TextureMap map;
  Picture backdrop;
  std::string title;
};

}  // namespace

Result view_of(const TextureSummary& texture) {
  io::Table table{1, {}};
  add_texture_columns(table, {&texture, 1});
  return answer_of(std::move(table));
}

Result view_of(TextureMap map, const ArrayView& image, const std::string& title) {
  require_samples(image);
  if (map.tiles.empty() || map.tiles.size() != map.rows.size() * map.columns.size())
    throw Error(ErrorKind::usage, "a texture map needs one tile for each of its rows and columns");
  const auto [low, high] = value_range(first_plane(image));
  const auto report = std::make_shared<const TextureReport>(
      TextureReport{std::move(map), linear_picture(first_plane(image), low, high), title});
  return {.table = [report] { return report->table(); },
          .figure = [report] { return report->figure(); },
          .summary = [report] { return report->summary(); }};
}

}  // namespace phasor::render
