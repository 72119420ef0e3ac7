#include "phasor/render/figure.hpp"

#include <array>
#include <cmath>
#include <unordered_set>

#include "phasor/render/style.hpp"
#include "render/plot.hpp"

namespace phasor::render {
namespace {

std::vector<Point> thinned_dots(const Scale& x, const Scale& y, const Series& series, std::size_t columns) {
  std::vector<Point> dots;
  std::unordered_set<std::size_t> filled;
  const auto cell = [columns](double position) {
    return static_cast<std::size_t>(position * static_cast<double>(columns));
  };
  for (std::size_t i = 0; i < std::min(series.values.size(), series.dots_x.size()); ++i) {
    const Point dot{x.position(series.dots_x[i]), y.position(series.values[i])};
    if (is_inside(dot) && filled.insert(cell(dot.y) * (columns + 1) + cell(dot.x)).second)
      dots.push_back(dot);
  }
  return dots;
}

}  // namespace

Figure line_figure(Scale x, std::string y_label, std::vector<Series> series) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const Series& line : series) {
    if (line.values.empty()) continue;
    const auto [least, most] = value_range({line.values.data(), ElementType::float64, {line.values.size()}});
    low = std::min(low, least);
    high = std::max(high, most);
  }
  if (low > high) low = high = 0;
  const double margin = high > low ? (high - low) / 16 : std::max(1.0, std::abs(high) / 2);
  if (x.to == x.from) x.to = x.from + 1;
  return {
      .x = std::move(x), .y = {low - margin, high + margin, std::move(y_label)}, .series = std::move(series)};
}

Figure image_figure(Picture picture, const std::string& title) {
  const auto width = static_cast<double>(picture.width());
  const auto height = static_cast<double>(picture.height());
  return {.title = title,
          .x = {0, width, "x (px)"},
          .y = {height, 0, "y (px)"},
          .picture = std::move(picture),
          .aspect = std::clamp(width / height, 0.2, 5.0)};
}

Figure styled(Figure figure, const Style& style) {
  if (figure.picture && figure.picture->colormap != Colormap::cyclic)
    figure.picture->colormap = style.colormap.value_or(figure.picture->colormap);
  return figure;
}

std::vector<Point> trace(const Scale& x_scale, const Scale& y_scale, const Series& series,
                         std::size_t columns) {
  if (!series.dots_x.empty()) return thinned_dots(x_scale, y_scale, series, columns);
  std::vector<Point> points;
  const auto column_of = [columns](const Point& point) {
    return std::floor(point.x * static_cast<double>(columns));
  };
  std::size_t first_in_column = 0;
  for (std::size_t i = 0; i < series.values.size(); ++i) {
    const double x = x_scale.position(series.x_of(i));
    if (!(x >= -1e-9 && x <= 1 + 1e-9) || std::isnan(series.values[i])) continue;
    const Point point{x, std::clamp(y_scale.position(series.values[i]), 0.0, 1.0)};
    if (points.empty() || column_of(point) != column_of(points.back())) first_in_column = points.size();
    if (points.size() - first_in_column < 2) {
      points.push_back(point);
      continue;
    }
    // A column keeps its lowest and its highest point, in order.
    Point& earlier = points[first_in_column];
    Point& later = points.back();
    const bool rising = later.y >= earlier.y;
    if (rising ? point.y > later.y : point.y < later.y) later = point;
    if (rising ? point.y < earlier.y : point.y > earlier.y) earlier = std::exchange(later, point);
  }
  return points;
}

Rgb series_colour(std::size_t index) {
  // The first six are Okabe and Ito's, which colour-blind readers can tell apart.
  constexpr std::array<int, distinct_colours> colours{
      0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0x56B4E9, 0xD55E00, 0x6A3D9A, 0x8C8C00, 0x7A4A21, 0x777777,
      0x00C9C0, 0xE6198C, 0x7FD13B, 0x1B2A80, 0xFF9E8A, 0x0B5D2E, 0xB39DF0, 0xD9C800, 0x0A7E8C, 0xC4B08B};
  return from_hex(colours[index % colours.size()]);
}

std::vector<ColouredLine> lines_of(const Figure& figure) {
  constexpr Rgb limit_colour = from_hex(0xD0021B);
  std::vector<ColouredLine> lines;
  for (const Series& series : figure.series)
    lines.push_back({&series, series.colour.value_or(series_colour(lines.size()))});
  for (const Series& limit : figure.limits) lines.push_back({&limit, limit_colour});
  return lines;
}

std::vector<ColouredLine> legend_of(const Figure& figure) {
  std::vector<ColouredLine> lines = lines_of(figure);
  // A low and a high limit share an entry, and a lone series needs none.
  lines.resize(figure.series.size() + std::min<std::size_t>(figure.limits.size(), 1));
  if (figure.series.size() == 1) lines.erase(lines.begin());
  std::erase_if(lines, [](const ColouredLine& line) { return line.series->name.empty(); });
  if (lines.size() > distinct_colours + figure.limits.size()) lines.clear();
  return lines;
}

std::vector<std::vector<Point>> strokes_of(const Scale& x, const Scale& y, const Series& series,
                                           std::size_t columns) {
  const bool is_dots = !series.dots_x.empty();
  const auto is_outside = [is_dots](Point point) { return !is_dots && (point.y == 0 || point.y == 1); };
  std::vector<std::vector<Point>> strokes;
  for (const Point point : trace(x, y, series, columns)) {
    // A line that has left the plot is not drawn along its border.
    if (strokes.empty() || is_dots || (is_outside(point) && strokes.back().back().y == point.y))
      strokes.emplace_back();
    strokes.back().push_back(point);
  }
  std::erase_if(
      strokes, [&](const std::vector<Point>& stroke) { return stroke.size() == 1 && is_outside(stroke[0]); });
  return strokes;
}

Scale colour_scale(const Picture& picture) {
  return {.from = picture.low,
          .to = picture.high,
          .label = picture.label,
          .in_degrees = picture.colormap == Colormap::cyclic};
}

}  // namespace phasor::render
