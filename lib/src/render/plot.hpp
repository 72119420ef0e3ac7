#pragma once

#include <cmath>

#include "render/painter.hpp"

/// The parts of one plot within a figure.
namespace phasor::render {

inline constexpr Rgb ink = from_hex(0x222222);
inline constexpr Rgb faint_ink = from_hex(0x666666);
inline constexpr Rgb grid_line = from_hex(0xE6E6E6);
inline constexpr Rgb paper = from_hex(0xFFFFFF);

/// How many series get a colour of their own.
inline constexpr std::size_t distinct_colours = 20;

struct ColouredLine {
  const Series* series = nullptr;
  Rgb colour = {};
};

/// The series, and then the limits.
std::vector<ColouredLine> lines_of(const Figure& figure);
/// Those of them that a legend lists.
std::vector<ColouredLine> legend_of(const Figure& figure);
/// As `trace`, but parted where the line is outside the plot. Each dot is a stroke of one point.
std::vector<std::vector<Point>> strokes_of(const Scale& x, const Scale& y, const Series& series,
                                           std::size_t columns);

/// Where a plot is drawn, and how large its text is.
struct Plot {
  const Figure& figure;
  /// The top plot's, which panels share.
  const Scale& x;
  Painter& painter;
  Box box;
  double em;

  double hairline() const { return std::max(1.0, std::round(em / 15)); }
  /// Of a position from 0 to 1 on both scales.
  Point at(Point position) const {
    return {box.left + position.x * box.width, box.bottom() - position.y * box.height};
  }
  Point position_of(Point value) const { return {x.position(value.x), figure.y.position(value.y)}; }
};

/// With true minus signs, superscripts, and the symbols of units that are typed without them.
std::string typeset(const std::string& text);

/// `with_numbers` is false for a plot that has another underneath.
void paint_scales(const Plot& plot, bool with_numbers, Size page);
void paint_colour_bar(const Plot& plot, const Picture& picture, Size page);

/// Lines, dots, bars and segments. Returns the lines as drawn.
std::vector<std::vector<Point>> paint_data(const Plot& plot);
/// Their labels keep clear of each other and of `lines`.
void paint_markers(const Plot& plot, const std::vector<std::vector<Point>>& lines);

inline bool is_inside(Point position) {
  return position.x >= 0 && position.x <= 1 && position.y >= 0 && position.y <= 1;
}

}  // namespace phasor::render
