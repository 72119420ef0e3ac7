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
  for (std::size_t i = plot.figure.series.size(); i-- > 0;) {
    const Series& series = plot.figure.series[i];
    std::vector<Point> points =
        trace(plot.x, plot.figure.y, series, static_cast<std::size_t>(plot.box.width));
    for (Point& point : points) point = plot.at(point);
    if (!series.dots_x.empty()) {
      for (const Point& point : points)
        plot.painter.stroke(std::array{point, point}, plot.em / 5, series_colour(i));
    } else if (!points.empty()) {
      plot.painter.stroke(lines.emplace_back(std::move(points)), plot.em / 11, series_colour(i));
    }
  }
  return lines;
}

}  // namespace phasor::render
