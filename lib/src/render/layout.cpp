#include <array>

#include "core/numeric.hpp"
#include "phasor/text.hpp"
#include "render/font.hpp"
#include "render/painter.hpp"

namespace phasor::render {
namespace {

constexpr Rgb ink = from_hex(0x222222);
constexpr Rgb faint_ink = from_hex(0x666666);
constexpr Rgb grid_line = from_hex(0xE6E6E6);
constexpr Rgb paper = from_hex(0xFFFFFF);

/// In units of the text's size.
constexpr double left_margin = 5.2;
constexpr double top_margin = 4;
constexpr double bottom_margin = 3.9;
constexpr double plain_right_margin = 1.8;
constexpr double colour_bar_margin = 7.2;

struct Frame {
  Frame(Size size, bool has_picture, double aspect) {
    const auto width = static_cast<double>(size.width);
    const auto height = static_cast<double>(size.height);
    em = std::max(9.0, std::min({std::sqrt(width * height) / 60, width / 40, height / 22}));
    is_bare = width < 22 * em || height < 13 * em;
    plot = {0, 0, width, height};
    if (is_bare) return;
    plot = {std::round(left_margin * em), std::round(top_margin * em), 0, 0};
    plot.width = width - plot.left - std::round((has_picture ? colour_bar_margin : plain_right_margin) * em);
    plot.height = height - plot.top - std::round(bottom_margin * em);
    if (aspect == 0) return;
    const Box room = plot;
    plot.width = std::max(1.0, std::min(room.width, std::round(room.height * aspect)));
    plot.height = std::max(1.0, std::min(room.height, std::round(room.width / aspect)));
    plot.left += std::floor((room.width - plot.width) / 2);
    plot.top += std::floor((room.height - plot.height) / 2);
  }

  double em;
  /// Too small for any text.
  bool is_bare;
  Box plot;
};

bool overlap(const Box& a, const Box& b) {
  return a.left < b.right() && b.left < a.right() && a.top < b.bottom() && b.top < a.bottom();
}

class Layout {
 public:
  Layout(const Figure& figure, Size size, Painter& painter)
      : figure_(figure),
        painter_(painter),
        size_(size),
        frame_(size, figure.picture.has_value(), figure.aspect),
        plot_(frame_.plot),
        em_(frame_.em),
        hairline_(std::max(1.0, std::round(em_ / 15))) {}

  void paint() {
    painter_.fill({0, 0, static_cast<double>(size_.width), static_cast<double>(size_.height)}, paper, 1);
    if (figure_.picture) painter_.picture(plot_, *figure_.picture);
    if (!frame_.is_bare) {
      horizontal_axis();
      vertical_axis(figure_.y, plot_, -1, !figure_.picture);
      outline(plot_);
    }
    for (std::size_t i = figure_.series.size(); i-- > 0;) {
      std::vector<Point> points = trace(figure_, figure_.series[i], static_cast<std::size_t>(plot_.width));
      for (Point& point : points) point = in_plot(point);
      painter_.stroke(points, em_ / 11, series_colour(i));
    }
    if (frame_.is_bare) return;
    if (figure_.picture) colour_bar(*figure_.picture);
    markers();
    headings(legend());
  }

 private:
  Point in_plot(Point position) const {
    return {plot_.left + position.x * plot_.width, plot_.bottom() - position.y * plot_.height};
  }

  /// With a true minus sign.
  static std::string typeset(std::string text) {
    for (std::size_t at = 0; (at = text.find('-', at)) != std::string::npos; ++at) {
      if (at == 0 || text[at - 1] == ' ') text.replace(at, 1, "\u2212");
    }
    return text;
  }

  void outline(const Box& box) {
    for (const double y : {box.top - hairline_, box.bottom()})
      painter_.fill({box.left - hairline_, y, box.width + 2 * hairline_, hairline_}, ink, 1);
    for (const double x : {box.left - hairline_, box.right()})
      painter_.fill({x, box.top, hairline_, box.height}, ink, 1);
  }

  double tick_length(const Tick& tick) const { return std::round(em_ * (tick.label.empty() ? 0.2 : 0.4)); }

  void horizontal_axis() {
    for (const Tick& tick : figure_.x.ticks(plot_.width / (4.6 * em_))) {
      const double x = plot_.left - hairline_ + std::round(tick.position * (plot_.width + hairline_));
      if (!figure_.picture)
        painter_.fill({x, plot_.top, hairline_, plot_.height}, grid_line, tick.label.empty() ? 0.45 : 1);
      painter_.fill({x, plot_.bottom(), hairline_, tick_length(tick)}, ink, 1);
      painter_.text({x + hairline_ / 2, plot_.bottom() + 1.45 * em_}, typeset(tick.label),
                    {0.92 * em_, ink, 0.5});
    }
    painter_.text({plot_.left + plot_.width / 2, plot_.bottom() + 3 * em_}, printable(figure_.x.label),
                  {em_, ink, 0.5});
  }

  /// `side` is -1 for the left of the box and 1 for its right.
  void vertical_axis(const Scale& axis, const Box& box, double side, bool with_grid) {
    const double edge = side < 0 ? box.left : box.right();
    double widest = 0;
    for (const Tick& tick : axis.ticks(box.height / (3 * em_))) {
      const double y = box.bottom() - std::round(tick.position * (box.height + hairline_));
      if (with_grid) painter_.fill({box.left, y, box.width, hairline_}, grid_line, 1);
      painter_.fill({side < 0 ? edge - tick_length(tick) : edge, y, tick_length(tick), hairline_}, ink, 1);
      painter_.text({edge + side * 0.65 * em_, y + 0.36 * em_}, typeset(tick.label),
                    {0.92 * em_, ink, side < 0 ? 1.0 : 0.0});
      widest = std::max(widest, text_width(typeset(tick.label), 0.92 * em_));
    }
    const double x = edge + side * (widest + (side < 0 ? 1.35 : 2) * em_);
    painter_.text(
        {std::clamp(x, 0.9 * em_, static_cast<double>(size_.width) - 0.3 * em_), box.top + box.height / 2},
        printable(axis.label), {em_, ink, 0.5, true});
  }

  void colour_bar(const Picture& picture) {
    const Box bar{plot_.right() + std::round(em_), plot_.top, std::round(1.1 * em_), plot_.height};
    Picture ramp{
        .levels = Array<std::uint8_t>({256, 1}), .colormap = picture.colormap, .pooling = Pooling::nearest};
    for (std::size_t i = 0; i < 256; ++i) ramp.levels[i] = 255 - i;
    painter_.picture(bar, ramp);
    outline(bar);
    vertical_axis(colour_scale(picture), bar, 1, false);
  }

  void markers() {
    const bool on_picture = figure_.picture.has_value();
    const double radius = (on_picture ? 0.6 : 0.22) * em_;
    std::vector<Box> taken;
    std::vector<std::pair<Point, std::string>> shown;
    for (const Marker& marker : figure_.markers) {
      const Point position{figure_.x.position(marker.at.x), figure_.y.position(marker.at.y)};
      if (!(position.x >= 0 && position.x <= 1 && position.y >= 0 && position.y <= 1)) continue;
      const Point centre = in_plot(position);
      std::array<Point, 25> ring{};
      for (std::size_t i = 0; i < ring.size(); ++i) {
        const double angle = pi * static_cast<double>(i) / 12;
        ring[i] = {centre.x + radius * std::cos(angle), centre.y + radius * std::sin(angle)};
      }
      painter_.stroke(ring, em_ / 10, on_picture ? paper : ink);
      taken.push_back({centre.x - radius, centre.y - radius, 2 * radius, 2 * radius});
      shown.emplace_back(centre, typeset(printable(marker.label)));
    }
    for (const auto& [centre, text] : shown) label(centre, radius + 0.25 * em_, text, taken);
  }

  /// In the first free place around the marker; a label that fits nowhere is left out.
  void label(Point centre, double gap, const std::string& text, std::vector<Box>& taken) {
    const double size = 0.85 * em_;
    const double width = text_width(text, size) + 0.6 * size;
    const double height = 1.4 * size;
    const std::array<Point, 7> corners{{{-width / 2, -gap - height},
                                        {gap, -height / 2},
                                        {gap, -gap - height},
                                        {-gap - width, -height / 2},
                                        {-gap - width, -gap - height},
                                        {gap, gap},
                                        {-gap - width, gap}}};
    for (const Point corner : corners) {
      const Box box{std::round(centre.x + corner.x), std::round(centre.y + corner.y), std::round(width),
                    std::round(height)};
      const bool inside = box.left >= plot_.left && box.right() <= plot_.right() && box.top >= plot_.top &&
                          box.bottom() <= plot_.bottom();
      if (!inside || std::ranges::any_of(taken, [&](const Box& other) { return overlap(box, other); }))
        continue;
      painter_.fill(box, figure_.picture ? Rgb{} : paper, figure_.picture ? 0.55 : 0.8);
      painter_.text({box.left + width / 2, box.top + 1.05 * size}, text,
                    {size, figure_.picture ? paper : ink, 0.5});
      taken.push_back(box);
      return;
    }
  }

  /// Above the plot's right corner. Returns where it begins.
  double legend() {
    double x = plot_.right();
    if (figure_.series.size() < 2 || figure_.series.size() > 6) return static_cast<double>(size_.width) - em_;
    for (std::size_t i = figure_.series.size(); i-- > 0; x -= 2.6 * em_) {
      const double y = plot_.top - 0.7 * em_;
      painter_.text({x, y}, figure_.series[i].name, {0.88 * em_, ink, 1});
      x -= text_width(figure_.series[i].name, 0.88 * em_);
      painter_.fill(
          {std::round(x - 1.6 * em_), std::round(y - 0.4 * em_), std::round(1.2 * em_), 3 * hairline_},
          series_colour(i), 1);
    }
    return x;
  }

  void headings(double legend_left) {
    const auto heading = [&](std::string_view text, double y, double right, const TextStyle& style) {
      std::string fitted = printable(text);
      // Long paths lose their start, which tells the least.
      for (std::string_view rest = text;
           !rest.empty() && plot_.left + text_width(fitted, style.size) > right;) {
        pop_character(rest);
        fitted = "\u2026" + printable(rest);
      }
      painter_.text({plot_.left, y}, fitted, style);
    };
    heading(figure_.title, plot_.top - 2.05 * em_, static_cast<double>(size_.width) - em_, {1.2 * em_, ink});
    if (plot_.left + text_width(figure_.subtitle, 0.88 * em_) < legend_left)
      heading(figure_.subtitle, plot_.top - 0.7 * em_, legend_left, {0.88 * em_, faint_ink});
  }

  const Figure& figure_;
  Painter& painter_;
  Size size_;
  Frame frame_;
  Box plot_;
  double em_;
  double hairline_;
};

}  // namespace

void paint(const Figure& figure, Size size, Painter& painter) { Layout(figure, size, painter).paint(); }

Size default_size(const Figure& figure) {
  if (figure.aspect == 0) return {1200, 675};
  constexpr double em = 15;
  const double height = std::clamp(768 / std::sqrt(figure.aspect), 250.0, 1000.0);
  const double width = std::clamp(height * figure.aspect, 450.0, 1400.0);
  return {static_cast<std::size_t>(width + (left_margin + colour_bar_margin) * em),
          static_cast<std::size_t>(height + (top_margin + bottom_margin) * em)};
}

Size picture_area(Size figure) {
  const Box plot = Frame(figure, true, 0).plot;
  return {static_cast<std::size_t>(plot.width), static_cast<std::size_t>(plot.height)};
}

}  // namespace phasor::render
