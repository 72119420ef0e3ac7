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
constexpr double small_text = 0.88;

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

/// Long paths lose their start, which tells the least.
std::string shortened(std::string_view text, double size, double width) {
  std::string shown = printable(text);
  while (!text.empty() && text_width(shown, size) > width) {
    pop_character(text);
    shown = "\u2026" + printable(text);
  }
  return shown;
}

/// In a row above the plot's right corner if it is short, and otherwise in a column beside the plot.
class Legend {
 public:
  Legend(const Figure& figure, const Frame& frame) : em_(frame.em) {
    for (const auto [series, colour] : frame.is_bare ? std::vector<ColouredLine>{} : legend_of(figure)) {
      const std::string name = shortened(series->name, small_text * em_, frame.plot.width / 4);
      entries_.push_back({name, colour, text_width(name, small_text * em_) + entry_margin * em_});
      row_width_ += entries_.back().width;
      column_width_ = std::max(column_width_, entries_.back().width);
    }
    (row_width_ > frame.plot.width * 0.6 ? row_width_ : column_width_) = 0;
  }

  /// One of the two is 0.
  double row_width() const { return row_width_; }
  double column_width() const { return column_width_; }

  /// `height` is that of all plots together.
  void paint(const Plot& plot, double height) const {
    const bool is_row = row_width_ > 0;
    Point at{plot.box.right() - row_width_, plot.box.top + (is_row ? -0.7 : 0.8) * em_};
    for (const Entry& entry : entries_) {
      plot.painter.fill(
          {std::round(at.x + em_), std::round(at.y - 0.4 * em_), std::round(1.2 * em_), 3 * plot.hairline()},
          entry.colour, 1);
      plot.painter.text({at.x + entry_margin * em_, at.y}, entry.name, {small_text * em_, ink});
      is_row ? at.x += entry.width
             : at.y += std::min(1.5 * em_, height / static_cast<double>(entries_.size()));
    }
  }

 private:
  /// Before a name, for its colour.
  static constexpr double entry_margin = 2.6;

  struct Entry {
    std::string name;
    Rgb colour;
    double width;
  };

  double em_;
  std::vector<Entry> entries_;
  double row_width_ = 0;
  double column_width_ = 0;
};

void paint_headings(const Plot& plot, const Legend& legend, Size page) {
  const auto& [figure, x_scale, painter, box, em] = plot;
  const TextStyle title_style{1.2 * em, ink};
  const double room = static_cast<double>(page.width) - em - box.left;
  painter.text({box.left, box.top - 2.05 * em}, shortened(figure.title, title_style.size, room), title_style);
  const std::string subtitle = typeset(figure.subtitle);
  if (text_width(subtitle, small_text * em) <
      (legend.row_width() > 0 ? box.width - legend.row_width() : room))
    painter.text({box.left, box.top - 0.7 * em}, subtitle, {small_text * em, faint_ink});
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
  const Legend legend(figure, frame);
  Box box = frame.plot;
  box.width -= std::round(legend.column_width());
  box.height = std::max(1.0, std::floor((box.height + gap) / static_cast<double>(panels + 1) - gap));
  const Plot first{figure, figure.x, painter, box, frame.em};
  paint_plot(first, frame.is_bare, panels == 0, size);
  if (!frame.is_bare) paint_headings(first, legend, size);
  legend.paint(first, frame.plot.height);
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
