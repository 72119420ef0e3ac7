#include "phasor/text.hpp"
#include "render/font.hpp"
#include "render/plot.hpp"

namespace phasor::render {
namespace {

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

/// Above the plot's right corner. Returns where it begins.
double paint_legend(const Plot& plot, Size page) {
  const auto& [figure, x_scale, painter, box, em] = plot;
  constexpr std::size_t most_colours = 6;
  if (figure.series.size() < 2 || figure.series.size() > most_colours)
    return static_cast<double>(page.width) - em;
  double x = box.right();
  const double y = box.top - 0.7 * em;
  for (std::size_t i = figure.series.size(); i-- > 0; x -= 2.6 * em) {
    const std::string name = printable(figure.series[i].name);
    painter.text({x, y}, name, {0.88 * em, ink, 1});
    x -= text_width(name, 0.88 * em);
    painter.fill(
        {std::round(x - 1.6 * em), std::round(y - 0.4 * em), std::round(1.2 * em), 3 * plot.hairline()},
        series_colour(i), 1);
  }
  return x;
}

void paint_headings(const Plot& plot, Size page) {
  const auto& [figure, x_scale, painter, box, em] = plot;
  const TextStyle title_style{1.2 * em, ink};
  std::string title = printable(figure.title);
  // Long paths lose their start, which tells the least.
  for (std::string_view rest = figure.title; !rest.empty() && box.left + text_width(title, title_style.size) >
                                                                  static_cast<double>(page.width) - em;) {
    pop_character(rest);
    title = "\u2026" + printable(rest);
  }
  painter.text({box.left, box.top - 2.05 * em}, title, title_style);
  const std::string subtitle = typeset(figure.subtitle);
  if (box.left + text_width(subtitle, 0.88 * em) < paint_legend(plot, page))
    painter.text({box.left, box.top - 0.7 * em}, subtitle, {0.88 * em, faint_ink});
}

void paint_plot(const Plot& plot, bool is_bare, bool is_lowest, Size page) {
  const std::optional<Picture>& picture = plot.figure.picture;
  if (picture) plot.painter.picture(plot.box, *picture);
  if (!is_bare) paint_scales(plot, is_lowest, page);
  const std::vector<std::vector<Point>> lines = paint_data(plot);
  if (is_bare) return;
  if (picture) paint_colour_bar(plot, *picture, page);
  paint_markers(plot, lines);
}

}  // namespace

void paint(const Figure& figure, Size size, Painter& painter) {
  if (size.width == 0 || size.height == 0) throw Error(ErrorKind::usage, "a figure needs at least one pixel");
  const Frame frame(size, figure.picture.has_value(), figure.aspect);
  painter.fill({0, 0, static_cast<double>(size.width), static_cast<double>(size.height)}, paper, 1);
  const std::size_t panels = frame.is_bare ? 0 : figure.panels.size();
  const double gap = std::round(1.3 * frame.em);
  Box box = frame.plot;
  box.height = std::max(1.0, std::floor((box.height + gap) / static_cast<double>(panels + 1) - gap));
  const Plot first{figure, figure.x, painter, box, frame.em};
  paint_plot(first, frame.is_bare, panels == 0, size);
  if (!frame.is_bare) paint_headings(first, size);
  for (std::size_t i = 0; i < panels; ++i) {
    box.top += box.height + gap;
    paint_plot({figure.panels[i], figure.x, painter, box, frame.em}, false, i + 1 == panels, size);
  }
}

Size default_size(const Figure& figure) {
  if (!figure.panels.empty()) return {1200, 600 + 150 * figure.panels.size()};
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
