#include "phasor/render/figure.hpp"

#include <array>
#include <cmath>

#include "phasor/render/style.hpp"

namespace phasor::render {

Figure line_figure(Scale x, std::string y_label, std::vector<Series> series) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const Series& line : series) {
    const auto [least, most] = value_range({line.values.data(), ElementType::float64, {line.values.size()}});
    low = std::min(low, least);
    high = std::max(high, most);
  }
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

std::vector<Point> trace(const Figure& figure, const Series& series, std::size_t columns) {
  std::vector<Point> points;
  const auto column_of = [columns](const Point& point) {
    return std::floor(point.x * static_cast<double>(columns));
  };
  std::size_t first_in_column = 0;
  for (std::size_t i = 0; i < series.values.size(); ++i) {
    const double x = figure.x.position(series.first_x + series.step_x * static_cast<double>(i));
    if (!(x >= -1e-9 && x <= 1 + 1e-9) || std::isnan(series.values[i])) continue;
    const Point point{x, std::clamp(figure.y.position(series.values[i]), 0.0, 1.0)};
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
