#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "phasor/render/picture.hpp"
#include "phasor/render/scale.hpp"

namespace phasor::render {

struct Size {
  std::size_t width = 0;
  std::size_t height = 0;
};

struct Point {
  double x = 0;
  double y = 0;
};

/// A line through values, by default at evenly spaced x. The legend lists those that have a name.
struct Series {
  std::string name;
  double first_x = 0;
  double step_x = 1;
  std::vector<double> values = {};
  /// If not empty, the x of each value. The values are then drawn as dots, in any order.
  std::vector<double> dots_x = {};
  /// If not empty, the rising x of each value of the line.
  std::vector<double> line_x = {};
  /// By default it goes by the place among the figure's series.
  std::optional<Rgb> colour = {};

  double x_of(std::size_t index) const {
    return line_x.empty() ? first_x + step_x * static_cast<double>(index) : line_x.at(index);
  }
};

/// Stands on the bottom of the plot. Bars of one span but different series share it side by side.
struct Bar {
  double from_x = 0;
  double to_x = 0;
  double height = 0;
  /// Picks the colour, and the name of the Series of that index, which needs no values.
  std::size_t series = 0;
};

struct Segment {
  Point from;
  Point to;
};

struct Marker {
  Point at;
  std::string label;
};

/// What to draw, in the data's own units. A PNG, an SVG and a terminal all draw this.
struct Figure {
  std::string title = {};
  std::string subtitle = {};
  Scale x = {};
  Scale y = {};
  /// Fills the axes.
  std::optional<Picture> picture = {};
  /// The plot's width over its height; 0 fills the space.
  double aspect = 0;
  std::vector<Series> series = {};
  std::vector<Marker> markers = {};
  std::vector<Bar> bars = {};
  /// Drawn over the picture.
  std::vector<Segment> segments = {};
  /// More plots, stacked underneath on this one's x. Their own x and titles are not used.
  std::vector<Figure> panels = {};
  /// Lines that the series are held against.
  std::vector<Series> limits = {};
};

/// A figure of lines, with a y axis that fits them.
Figure line_figure(Scale x, std::string y_label, std::vector<Series> series);

/// An image's axes in pixels, around a picture of it.
Figure image_figure(Picture picture, const std::string& title);

/// A series as positions from 0 to 1 on both axes, thinned to the extremes within each of `columns`.
/// Dots are thinned to one for each cell of a square grid with that many columns.
std::vector<Point> trace(const Scale& x, const Scale& y, const Series& series, std::size_t columns);
Rgb series_colour(std::size_t index);
/// The scale of a picture's colours.
Scale colour_scale(const Picture& picture);

Size default_size(const Figure& figure);
/// The pixels that a picture with no fixed aspect gets in a figure of this size.
Size picture_area(Size figure);

/// [height, width, 3].
Array<std::uint8_t> draw_raster(const Figure& figure, Size size);
using PngEncoder = std::function<std::string(const ArrayView& rgb)>;
std::string draw_svg(const Figure& figure, Size size, const PngEncoder& encode_png);

}  // namespace phasor::render
