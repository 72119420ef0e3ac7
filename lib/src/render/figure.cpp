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
    const double x = x_scale.position(series.first_x + series.step_x * static_cast<double>(i));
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
  // Okabe and Ito's colours, which colour-blind readers can tell apart.
  constexpr std::array colours{0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0x56B4E9, 0xD55E00};
  return from_hex(colours[index % colours.size()]);
}

Scale colour_scale(const Picture& picture) {
  return {.from = picture.low,
          .to = picture.high,
          .label = picture.label,
          .in_degrees = picture.colormap == Colormap::cyclic};
}

}  // namespace phasor::render
