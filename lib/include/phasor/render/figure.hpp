#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "phasor/render/axis.hpp"
#include "phasor/render/picture.hpp"

namespace phasor::render {

struct Size {
  std::size_t width = 0;
  std::size_t height = 0;
};

struct Point {
  double x = 0;
  double y = 0;
};

/// A line through values at evenly spaced x.
struct Series {
  std::string name;
  double first_x = 0;
  double step_x = 1;
  std::vector<double> values = {};
};

struct Marker {
  Point at;
  std::string label;
};

/// What to draw, in the data's own units. A PNG, an SVG and a terminal all draw this.
struct Figure {
  std::string title = {};
  std::string subtitle = {};
  Axis x = {};
  Axis y = {};
  /// Fills the axes.
  std::optional<Picture> picture = {};
  /// The plot's width over its height; 0 fills the space.
  double aspect = 0;
  std::vector<Series> series = {};
  std::vector<Marker> markers = {};
};

/// A figure of lines, with a y axis that fits them.
Figure line_figure(Axis x, std::string y_label, std::vector<Series> series);

/// A series as positions from 0 to 1 on both axes, thinned to the extremes within each of `columns`.
std::vector<Point> trace(const Figure& figure, const Series& series, std::size_t columns);
Rgb series_colour(std::size_t index);
/// The scale of a picture's colours.
Axis colour_axis(const Picture& picture);

Size default_size(const Figure& figure);
/// The pixels that a picture with no fixed aspect gets in a figure of this size.
Size picture_area(Size figure);

/// [height, width, 3].
Array<std::uint8_t> draw_raster(const Figure& figure, Size size);
using PngEncoder = std::function<std::string(const ArrayView& rgb)>;
std::string draw_svg(const Figure& figure, Size size, const PngEncoder& encode_png);

}  // namespace phasor::render
