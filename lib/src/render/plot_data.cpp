#include <array>

#include "render/plot.hpp"

namespace phasor::render {
namespace {

void paint_bars(const Plot& plot) {
  std::size_t sharing = 1;
  for (const Bar& bar : plot.figure.bars) sharing = std::max(sharing, bar.series + 1);
  for (const Bar& bar : plot.figure.bars) {
    const auto corner = [&](double x) {
      const Point position = plot.position_of({x, bar.height});
      return plot.at({std::clamp(position.x, 0.0, 1.0), position.y > 0 ? std::min(position.y, 1.0) : 0});
    };
    const Point left = corner(bar.from_x);
    const double span = corner(bar.to_x).x - left.x;
    const double gap = std::min(span / 10, plot.em / 4);
    const double width = (span - 2 * gap) / static_cast<double>(sharing);
    if (span <= 0) continue;
    plot.painter.fill({left.x + gap + width * static_cast<double>(bar.series), left.y, std::max(width, 1.0),
                       plot.box.bottom() - left.y},
                      series_colour(bar.series), 1);
  }
}

void paint_segments(const Plot& plot) {
  constexpr Rgb bright = from_hex(0xFFD400);
  // A dark edge keeps them visible on any picture.
  for (const bool is_edge : {true, false}) {
    for (const Segment& segment : plot.figure.segments) {
      const std::array positions{plot.position_of(segment.from), plot.position_of(segment.to)};
      if (!is_inside(positions[0]) || !is_inside(positions[1])) continue;
      plot.painter.stroke(std::array{plot.at(positions[0]), plot.at(positions[1])},
                          plot.em / (is_edge ? 4 : 7), is_edge ? Rgb{} : bright);
    }
  }
}

}  // namespace

std::vector<std::vector<Point>> paint_data(const Plot& plot) {
  paint_bars(plot);
  paint_segments(plot);
  std::vector<std::vector<Point>> lines;
  std::vector<ColouredLine> coloured = lines_of(plot.figure);
  // The first series lies on top of the others, and the limits on top of all.
  std::reverse(coloured.begin(), coloured.end() - static_cast<std::ptrdiff_t>(plot.figure.limits.size()));
  for (const auto [series, colour] : coloured) {
    for (std::vector<Point>& points :
         strokes_of(plot.x, plot.figure.y, *series, static_cast<std::size_t>(plot.box.width))) {
      for (Point& point : points) point = plot.at(point);
      if (points.size() == 1) {
        plot.painter.stroke(std::array{points[0], points[0]}, plot.em / 5, colour);
      } else {
        plot.painter.stroke(lines.emplace_back(std::move(points)), plot.em / 11, colour);
      }
    }
  }
  return lines;
}

}  // namespace phasor::render
