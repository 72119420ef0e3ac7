#include <array>
#include <cctype>

#include "phasor/text.hpp"
#include "render/font.hpp"
#include "render/plot.hpp"

namespace phasor::render {
namespace {

void outline(const Plot& plot, const Box& box) {
  const double line = plot.hairline();
  for (const double y : {box.top - line, box.bottom()})
    plot.painter.fill({box.left - line, y, box.width + 2 * line, line}, ink, 1);
  for (const double x : {box.left - line, box.right()})
    plot.painter.fill({x, box.top, line, box.height}, ink, 1);
}

double tick_length(const Plot& plot, const Tick& tick) {
  return std::round(plot.em * (tick.label.empty() ? 0.2 : 0.4));
}

void horizontal_scale(const Plot& plot, bool with_numbers) {
  const auto& [figure, scale, painter, box, em] = plot;
  const double line = plot.hairline();
  const auto ticks_apart = [&plot](double pixels) { return plot.x.ticks(plot.box.width / pixels); };
  double widest = 0;
  for (const Tick& tick : ticks_apart(4.6 * em)) widest = std::max(widest, text_width(tick.label, 0.92 * em));
  for (const Tick& tick : ticks_apart(std::max(4.6 * em, widest + 1.2 * em))) {
    const double x = box.left - line + std::round(tick.position * (box.width + line));
    if (!figure.picture)
      painter.fill({x, box.top, line, box.height}, grid_line, tick.label.empty() ? 0.45 : 1);
    painter.fill({x, box.bottom(), line, tick_length(plot, tick)}, ink, 1);
    if (with_numbers)
      painter.text({x + line / 2, box.bottom() + 1.45 * em}, typeset(tick.label), {0.92 * em, ink, 0.5});
  }
  if (with_numbers)
    painter.text({box.left + box.width / 2, box.bottom() + 3 * em}, typeset(scale.label), {em, ink, 0.5});
}

/// `side` is -1 for the left of the box and 1 for its right.
void vertical_scale(const Plot& plot, const Scale& scale, const Box& box, double side, Size page) {
  const double em = plot.em;
  const double line = plot.hairline();
  const double edge = side < 0 ? box.left : box.right();
  double widest = 0;
  for (const Tick& tick : scale.ticks(box.height / ((box.height < 15 * em ? 2 : 3) * em))) {
    const double y = box.bottom() - std::round(tick.position * (box.height + line));
    const double length = tick_length(plot, tick);
    if (!plot.figure.picture)
      plot.painter.fill({box.left, y, box.width, line}, grid_line, tick.label.empty() ? 0.45 : 1);
    plot.painter.fill({side < 0 ? edge - length : edge, y, length, line}, ink, 1);
    plot.painter.text({edge + side * 0.65 * em, y + 0.36 * em}, typeset(tick.label),
                      {0.92 * em, ink, side < 0 ? 1.0 : 0.0});
    widest = std::max(widest, text_width(typeset(tick.label), 0.92 * em));
  }
  const double x = edge + side * (widest + (side < 0 ? 1.35 : 2) * em);
  plot.painter.text(
      {std::clamp(x, 0.9 * em, static_cast<double>(page.width) - 0.3 * em), box.top + box.height / 2},
      typeset(scale.label), {em, ink, 0.5, true});
}

/// A point on a colour bar's end, which says that values lie beyond it. `direction` is -1 for upward.
void pointed_end(const Plot& plot, const Box& bar, double direction, Rgb colour) {
  const double base = direction < 0 ? bar.top - plot.hairline() : bar.bottom() + plot.hairline();
  const int length = static_cast<int>(0.8 * plot.em);
  for (int row = 0; row < length; ++row) {
    const double inset = bar.width / 2 * (row + 0.5) / length;
    plot.painter.fill(
        {bar.left + inset, direction < 0 ? base - row - 1 : base + row, bar.width - 2 * inset, 1}, colour, 1);
  }
  const double half_line = plot.hairline() / 2;
  const std::array<Point, 3> edge{{{bar.left - half_line, base},
                                   {bar.left + bar.width / 2, base + direction * length},
                                   {bar.right() + half_line, base}}};
  plot.painter.stroke(edge, plot.hairline(), ink);
}

bool is_in_word(const std::string& text, std::size_t at) {
  return at < text.size() && (std::isalpha(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
}

}  // namespace

std::string typeset(const std::string& text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> symbols{{{"um", "\u00B5m"},
                                                                                  {"us", "\u00B5s"},
                                                                                  {"angstrom", "\u00C5"},
                                                                                  {"^2", "\u00B2"},
                                                                                  {"^3", "\u00B3"},
                                                                                  {"^4", "\u2074"}}};
  std::string set = printable(text);
  for (const auto& [typed, symbol] : symbols) {
    for (std::size_t at = 0; (at = set.find(typed, at)) != std::string::npos; ++at) {
      if (typed[0] == '^' || (!is_in_word(set, at - 1) && !is_in_word(set, at + typed.size())))
        set.replace(at, typed.size(), symbol);
    }
  }
  for (std::size_t at = 0; (at = set.find('-', at)) != std::string::npos; ++at) {
    if (at == 0 || set[at - 1] == ' ') set.replace(at, 1, "\u2212");
  }
  return set;
}

void paint_scales(const Plot& plot, bool with_numbers, Size page) {
  horizontal_scale(plot, with_numbers);
  vertical_scale(plot, plot.figure.y, plot.box, -1, page);
  outline(plot, plot.box);
}

void paint_colour_bar(const Plot& plot, const Picture& picture, Size page) {
  const Box bar{plot.box.right() + std::round(plot.em), plot.box.top, std::round(1.1 * plot.em),
                plot.box.height};
  Picture ramp{
      .levels = Array<std::uint8_t>({256, 1}), .colormap = picture.colormap, .pooling = Pooling::nearest};
  for (std::size_t i = 0; i < 256; ++i) ramp.levels[i] = 255 - i;
  plot.painter.picture(bar, ramp);
  outline(plot, bar);
  const Palette palette = palette_of(picture.colormap);
  if (picture.exceeds_high) pointed_end(plot, bar, -1, palette.back());
  if (picture.exceeds_low) pointed_end(plot, bar, 1, palette.front());
  vertical_scale(plot, colour_scale(picture), bar, 1, page);
}

}  // namespace phasor::render
