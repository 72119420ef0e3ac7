#include "phasor/render/terminal.hpp"

#include <array>
#include <cmath>

#include "core/numeric.hpp"
#include "phasor/render/screen.hpp"
#include "phasor/text.hpp"
#include "render/plot.hpp"

namespace phasor::render {
namespace {

using Lines = std::vector<std::string>;
using Colours = Terminal::Colours;

constexpr const char* reset = "\x1b[0m";
constexpr int foreground = 38;
constexpr int background = 48;

/// The nearest of xterm's colour cube and its ramp of greys.
int colour_index(Rgb colour) {
  int cube = 0;
  int cube_error = 0;
  int grey_error = 0;
  const int grey = std::clamp(((colour[0] + colour[1] + colour[2]) / 3 - 3) / 10, 0, 23);
  for (const int part : colour) {
    const int step = part < 48 ? 0 : std::max(1, (part - 35) / 40);
    cube = 6 * cube + step;
    cube_error += square(part - (step == 0 ? 0 : 55 + 40 * step));
    grey_error += square(part - 8 - 10 * grey);
  }
  return grey_error < cube_error ? 232 + grey : 16 + cube;
}

std::string pen(const Terminal& terminal, int layer, Rgb colour) {
  if (terminal.colours == Colours::none) return {};
  const std::string start = "\x1b[" + std::to_string(layer);
  if (terminal.colours == Colours::indexed) return start + ";5;" + std::to_string(colour_index(colour)) + "m";
  return start + ";2;" + std::to_string(colour[0]) + ";" + std::to_string(colour[1]) + ";" +
         std::to_string(colour[2]) + "m";
}

Lines picture_lines(const Picture& picture, const Terminal& terminal, Size cells) {
  const bool coloured = terminal.colours != Colours::none;
  const std::size_t per_cell = coloured && terminal.unicode ? 2 : 1;
  const Picture small = resampled(picture, per_cell * cells.height, cells.width);
  const Array<std::uint8_t> rgb = rgb_of(small);
  const auto colour = [&](std::size_t y, std::size_t x) {
    const std::uint8_t* pixel = &rgb[3 * (y * cells.width + x)];
    return Rgb{pixel[0], pixel[1], pixel[2]};
  };
  constexpr std::string_view ramp = " .:-=+*#%@";
  constexpr std::array shades{" ", "\u2591", "\u2592", "\u2593", "\u2588"};
  Lines lines(cells.height);
  for (std::size_t y = 0; y < cells.height; ++y) {
    for (std::size_t x = 0; x < cells.width; ++x) {
      if (coloured) {
        lines[y] += pen(terminal, background, colour(per_cell * (y + 1) - 1, x));
        lines[y] += per_cell == 2 ? pen(terminal, foreground, colour(2 * y, x)) + "\u2580" : " ";
      } else if (terminal.unicode) {
        lines[y] += shades[small.levels.row(y)[x] * shades.size() / 256];
      } else {
        lines[y] += ramp[small.levels.row(y)[x] * ramp.size() / 256];
      }
    }
    if (coloured) lines[y] += reset;
  }
  return lines;
}

/// Without colours, a letter on each line ties it to the legend.
char letter_of(std::size_t entry) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return letters[entry % letters.size()];
}

std::size_t cell_of(double position, std::size_t cells) {
  return std::min(cells - 1, static_cast<std::size_t>(std::max(0.0, position) * static_cast<double>(cells)));
}

/// A letter or a blank for each cell. The lines have theirs at different places along them.
std::string letters_on_lines(const Figure& figure, const Scale& x_scale, Size cells) {
  std::string letters(cells.height * cells.width, ' ');
  const auto legend = legend_of(figure);
  for (std::size_t entry = 0; entry < legend.size(); ++entry) {
    const auto strokes = strokes_of(x_scale, figure.y, *legend[entry].series, 2 * cells.width);
    if (strokes.empty()) continue;
    const std::vector<Point>& points = *std::ranges::max_element(strokes, {}, &std::vector<Point>::size);
    const Point at = points[points.size() * (entry + 1) / (legend.size() + 1)];
    letters[cell_of(1 - at.y, cells.height) * cells.width + cell_of(at.x, cells.width)] = letter_of(entry);
  }
  return letters;
}

Lines series_lines(const Figure& figure, const Scale& x_scale, const Terminal& terminal, Size cells) {
  constexpr std::array<std::array<std::uint8_t, 2>, 4> braille_bits{{{1, 8}, {2, 16}, {4, 32}, {64, 128}}};
  Array<std::uint8_t> dots({cells.height, cells.width}, 0);
  std::vector<Rgb> colours(dots.size());
  const Point last{2 * static_cast<double>(cells.width) - 1, 4 * static_cast<double>(cells.height) - 1};
  const auto join = [&](Point from, Point to, Rgb colour) {
    const Point along{to.x - from.x, to.y - from.y};
    const int steps = 1 + static_cast<int>(std::max(std::abs(along.x) * last.x, std::abs(along.y) * last.y));
    for (int step = 0; step <= steps; ++step) {
      const long x = std::lround((from.x + along.x * step / steps) * last.x);
      const long y = std::lround((1 - from.y - along.y * step / steps) * last.y);
      dots.row(y / 4)[x / 2] |= braille_bits[y % 4][x % 2];
      colours[y / 4 * cells.width + x / 2] = colour;
    }
  };
  for (std::size_t index = figure.bars.size(); index-- > 0;) {
    const Bar& bar = figure.bars[index];
    const double top = std::min(figure.y.position(bar.height), 1.0);
    const long first = std::lround(std::clamp(x_scale.position(bar.from_x), 0.0, 1.0) * last.x);
    const long end = std::lround(std::clamp(x_scale.position(bar.to_x), 0.0, 1.0) * last.x);
    // Wide bars leave a dot's gap between them.
    for (long dot = first; top > 0 && dot < end - (end - first > 2 ? 1 : 0); ++dot)
      join({static_cast<double>(dot) / last.x, 0}, {static_cast<double>(dot) / last.x, top},
           series_colour(bar.series));
  }
  const std::vector<ColouredLine> coloured = lines_of(figure);
  for (auto line = coloured.rbegin(); line != coloured.rend(); ++line) {
    for (const std::vector<Point>& points : strokes_of(x_scale, figure.y, *line->series, 2 * cells.width)) {
      for (std::size_t i = 0; i < points.size(); ++i)
        join(points[i > 0 ? i - 1 : i], points[i], line->colour);
    }
  }
  const std::string letters = terminal.colours == Colours::none ? letters_on_lines(figure, x_scale, cells)
                                                                : std::string(dots.size(), ' ');
  Lines lines(cells.height);
  for (std::size_t i = 0; i < dots.size(); ++i) {
    std::string& line = lines[i / cells.width];
    if (dots[i] != 0) line += pen(terminal, foreground, colours[i]);
    append_character(line, dots[i] == 0 || letters[i] != ' ' ? static_cast<char32_t>(letters[i])
                           : terminal.unicode                ? U'\u2800' + dots[i]
                                                             : U'*');
    if (terminal.colours != Colours::none && (i + 1) % cells.width == 0) line += reset;
  }
  return lines;
}

/// The rule, the numbers and the name.
std::string horizontal_scale_lines(const Scale& axis, const Terminal& terminal, std::size_t margin,
                                   std::size_t width) {
  std::vector<bool> ticked(width);
  std::string numbers;
  for (const Tick& tick : axis.ticks(std::max(5.5, static_cast<double>(width) / 8))) {
    const std::size_t cell = cell_of(tick.position, width);
    const std::size_t start = std::min(margin + 1 + cell - std::min(margin, tick.label.size() / 2),
                                       terminal.columns - std::min(terminal.columns, tick.label.size()));
    if (tick.label.empty() || start <= numbers.size()) continue;
    numbers.append(start - numbers.size(), ' ') += tick.label;
    ticked[cell] = true;
  }
  std::string rule = std::string(margin, ' ') + (terminal.unicode ? "\u2514" : "+");
  for (const bool tick : ticked) rule += terminal.unicode ? (tick ? "\u252C" : "\u2500") : (tick ? "+" : "-");
  const std::string name = printable(axis.label);
  return rule + "\n" + numbers + "\n" +
         std::string(margin + (width - std::min(width, name.size())) / 2, ' ') + name + "\n";
}

/// What a picture's colours stand for.
std::string key_of(const Figure& figure, const Terminal& terminal) {
  std::string key;
  if (figure.picture && terminal.columns >= 72) {
    Picture ramp{.levels = Array<std::uint8_t>({1, 256}),
                 .colormap = figure.picture->colormap,
                 .pooling = Pooling::nearest};
    for (std::size_t i = 0; i < 256; ++i) ramp.levels[i] = i;
    key = "   " + printable(figure.picture->label) + " " + (figure.picture->exceeds_low ? "<" : "") +
          rounded(figure.picture->low, 3) + " " + picture_lines(ramp, terminal, {12, 1})[0] + " " +
          (figure.picture->exceeds_high ? ">" : "") + rounded(figure.picture->high, 3);
  }
  return key;
}

/// The names of the lines in their colours or after their letters, on as many lines of text as they need.
Lines legend_lines(const Figure& figure, const Terminal& terminal) {
  Lines lines;
  const bool is_lettered = terminal.colours == Colours::none;
  if (is_lettered && !figure.bars.empty()) return lines;
  std::string plain;
  for (std::size_t entry = 0; const auto [series, colour] : legend_of(figure)) {
    const std::string name =
        "  " + (is_lettered ? letter_of(entry++) + std::string(": ") : "") + printable(series->name);
    if (lines.empty() || rows_taken(plain + name, terminal) > 1) {
      lines.emplace_back();
      plain.clear();
    }
    plain += name;
    lines.back() += pen(terminal, foreground, colour) + name + (is_lettered ? "" : reset);
  }
  return lines;
}

/// The numbers beside each line of a plot.
Lines side_labels(const Scale& scale, std::size_t height) {
  Lines labels(height);
  for (const Tick& tick : scale.ticks(static_cast<double>(height) / 2.4)) {
    if (!tick.label.empty()) labels[cell_of(1 - tick.position, height)] = tick.label;
  }
  return labels;
}

/// A heading, and then the plot beside its numbers.
std::string plot_text(const Figure& figure, const Scale& x, const Terminal& terminal, Size cells,
                      std::size_t margin) {
  const Lines labels = side_labels(figure.y, cells.height);
  const Lines plot = figure.picture ? picture_lines(*figure.picture, terminal, cells)
                                    : series_lines(figure, x, terminal, cells);
  std::string text = printable(figure.y.label) + key_of(figure, terminal) + "\n";
  for (std::size_t y = 0; y < cells.height; ++y) {
    const bool ticked = !labels[y].empty();
    text += std::string(margin - labels[y].size() - (ticked ? 1 : 0), ' ') + labels[y];
    text += ticked ? (terminal.unicode ? " \u2524" : " +") : (terminal.unicode ? "\u2502" : "|");
    text += plot[y] + "\n";
  }
  return text;
}

}  // namespace

std::string draw_in_terminal(const Figure& figure, const Terminal& terminal, std::size_t rows) {
  constexpr std::size_t scale_lines = 3;
  const Lines legend = legend_lines(figure, terminal);
  const std::size_t lines_below = scale_lines + legend.size();
  constexpr std::size_t least_lines = 4;  // a plot's heading, and three lines of it
  if (rows < lines_below + least_lines || terminal.columns < 24) return {};
  std::vector<const Figure*> plots{&figure};
  for (const Figure& panel : figure.panels) {
    if ((plots.size() + 1) * (least_lines + 1) <= rows - lines_below) plots.push_back(&panel);
  }
  Size cells{terminal.columns,
             std::min<std::size_t>((rows - lines_below) / plots.size() - 1, figure.picture ? 60 : 24)};
  if (figure.aspect > 0) {
    // A cell is about twice as tall as it is wide.
    cells.height = std::clamp<std::size_t>(
        std::lround(static_cast<double>(cells.width - 8) / figure.aspect / 2), 1, cells.height);
    cells.width =
        std::max<std::size_t>(8, std::lround(static_cast<double>(cells.height) * 2 * figure.aspect));
  }
  std::size_t margin = 0;
  for (const Figure* plot : plots) {
    for (const std::string& label : side_labels(plot->y, cells.height))
      margin = std::max(margin, label.size() + 1);
  }
  cells.width = std::min(cells.width, terminal.columns - margin - 2);
  std::string text;
  for (const Figure* plot : plots) text += plot_text(*plot, figure.x, terminal, cells, margin);
  text += horizontal_scale_lines(figure.x, terminal, margin, cells.width);
  for (const std::string& line : legend) text += line + "\n";
  return text;
}

}  // namespace phasor::render
