#include <array>

#include "core/numeric.hpp"
#include "render/font.hpp"
#include "render/plot.hpp"

namespace phasor::render {
namespace {

bool overlap(const Box& a, const Box& b) {
  return a.left < b.right() && b.left < a.right() && a.top < b.bottom() && b.top < a.bottom();
}

/// What a label must not cover.
class Obstacles {
 public:
  void add(const Box& box) { boxes_.push_back(box); }

  void add(const std::vector<Point>& line) {
    constexpr double piece = 4;  // pixels: short enough that a slanting line's boxes hug it
    for (std::size_t i = 1; i < line.size(); ++i) {
      const Point from = line[i - 1];
      const int pieces = 1 + static_cast<int>(std::abs(line[i].x - from.x) / piece);
      const Point step{(line[i].x - from.x) / pieces, (line[i].y - from.y) / pieces};
      for (int k = 0; k < pieces; ++k) {
        add(Box{from.x + k * step.x + std::min(step.x, 0.0), from.y + k * step.y + std::min(step.y, 0.0),
                std::abs(step.x), std::abs(step.y)});
      }
    }
  }

  bool touch(const Box& box) const {
    return std::ranges::any_of(boxes_, [&](const Box& other) { return overlap(box, other); });
  }

 private:
  std::vector<Box> boxes_;
};

/// In the first free place around the marker, or else higher up on a thin line. A label that fits nowhere is
/// left out.
void place_label(const Plot& plot, Point centre, double gap, const std::string& text, Obstacles& obstacles) {
  const bool on_picture = plot.figure.picture.has_value();
  const double size = 0.85 * plot.em;
  const double width = text_width(text, size) + 0.6 * size;
  const double height = 1.4 * size;
  std::vector<Point> corners{
      {-width / 2, -gap - height},   {gap, -height / 2}, {gap, -gap - height}, {-gap - width, -height / 2},
      {-gap - width, -gap - height}, {gap, gap},         {-gap - width, gap}};
  const std::size_t adjacent = corners.size();
  for (int floor = 2; floor <= 16 && !on_picture; ++floor) {
    for (const double left : {-width / 2, -gap, gap - width})
      corners.push_back({left, -gap - floor * height});
  }
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Box box{std::round(centre.x + corners[i].x), std::round(centre.y + corners[i].y), std::round(width),
                  std::round(height)};
    const bool inside = box.left >= plot.box.left && box.right() <= plot.box.right() &&
                        box.top >= plot.box.top && box.bottom() <= plot.box.bottom();
    const Box leader{centre.x - 0.5, box.bottom(), 1, centre.y - gap - box.bottom()};
    if (!inside || obstacles.touch(box) || (i >= adjacent && obstacles.touch(leader))) continue;
    plot.painter.fill(box, on_picture ? Rgb{} : paper, on_picture ? 0.55 : 0.8);
    plot.painter.text({box.left + width / 2, box.top + 1.05 * size}, text,
                      {size, on_picture ? paper : ink, 0.5});
    obstacles.add(box);
    if (i < adjacent) return;
    plot.painter.fill(leader, faint_ink, 0.6);
    return obstacles.add(leader);
  }
}

}  // namespace

void paint_markers(const Plot& plot, const std::vector<std::vector<Point>>& lines) {
  const bool on_picture = plot.figure.picture.has_value();
  const double radius = (on_picture ? 0.6 : 0.22) * plot.em;
  Obstacles obstacles;
  for (const std::vector<Point>& line : lines) obstacles.add(line);
  std::vector<std::pair<Point, std::string>> shown;
  for (const Marker& marker : plot.figure.markers) {
    if (!is_inside(plot.position_of(marker.at))) continue;
    const Point centre = plot.at(plot.position_of(marker.at));
    std::array<Point, 25> ring{};
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const double angle = pi * static_cast<double>(i) / 12;
      ring[i] = {centre.x + radius * std::cos(angle), centre.y + radius * std::sin(angle)};
    }
    plot.painter.stroke(ring, plot.em / 10, on_picture ? paper : ink);
    obstacles.add(Box{centre.x - radius, centre.y - radius, 2 * radius, 2 * radius});
    if (!marker.label.empty()) shown.emplace_back(centre, typeset(marker.label));
  }
  for (const auto& [centre, text] : shown)
    place_label(plot, centre, radius + 0.25 * plot.em, text, obstacles);
}

}  // namespace phasor::render
