#include "phasor/render/overlay.hpp"

#include "core/numeric.hpp"
#include "phasor/text.hpp"
#include "render/plot.hpp"

namespace phasor::render {
namespace {

/// About one for every other pixel.
constexpr std::size_t spread_columns = 512;

/// Bars would hide each other, so only their tops are drawn.
void outline_bars(Figure& figure) {
  for (const Bar& bar : std::exchange(figure.bars, {})) {
    figure.series.resize(std::max(figure.series.size(), bar.series + 1));
    Series& line = figure.series[bar.series];
    line.line_x.insert(line.line_x.end(), {bar.from_x, bar.to_x});
    line.values.insert(line.values.end(), 2, bar.height);
  }
}

void widen(Scale& scale, const Scale& other) {
  const double from = std::min(scale.from, other.from);
  // The unit that suits the longer scale suits both.
  if (other.to > scale.to) scale = other;
  scale.from = from;
}

/// One plot of the overlay: the top one, or a panel.
struct OverlaidPlot {
  /// With the scales of all figures, and the lines of those that can be named.
  Figure figure;
  /// The figure that each line is of.
  std::vector<std::size_t> owners = {};
  /// In each column of the first figure's x, the highest value of every line.
  std::vector<std::vector<float>> columns = std::vector<std::vector<float>>(spread_columns);

  void add_to_spread(const Series& line, const Scale& x) {
    std::vector<double> highest(spread_columns, NAN);
    std::optional<Point> previous;
    for (std::size_t i = 0; i < line.values.size(); ++i) {
      const Point point{x.position(line.x_of(i)) * (spread_columns - 1), line.values[i]};
      if (!std::isfinite(point.x + point.y)) continue;
      // The columns between two values get the line that joins them.
      const Point from = previous.value_or(point);
      for (long column = std::max(0L, std::lround(from.x) + 1);
           column < std::min<long>(std::lround(point.x), spread_columns); ++column)
        highest[column] =
            std::lerp(from.y, point.y, (static_cast<double>(column) - from.x) / (point.x - from.x));
      if (const long column = std::lround(point.x); column >= 0 && column < static_cast<long>(spread_columns))
        highest[column] = std::fmax(highest[column], point.y);
      previous = point;
    }
    for (std::size_t column = 0; column < spread_columns; ++column) {
      if (!std::isnan(highest[column])) columns[column].push_back(static_cast<float>(highest[column]));
    }
  }

  Series quantile(const char* name, double fraction, Rgb colour, const Scale& x) const {
    Series line{.name = name, .colour = colour};
    for (std::size_t column = 0; column < spread_columns; ++column) {
      line.line_x.push_back(x.value_at(static_cast<double>(column) / (spread_columns - 1)));
      line.values.push_back(columns[column].empty() ? NAN : percentile(columns[column], fraction));
    }
    return line;
  }

  void show_spread(const Scale& x) {
    constexpr Rgb middle = from_hex(0x56B4E9);
    constexpr Rgb outer = from_hex(0xAAAAAA);
    figure.series = {quantile("median", 0.5, series_colour(0), x), quantile("10% and 90%", 0.1, middle, x),
                     quantile("", 0.9, middle, x), quantile("lowest and highest", 0, outer, x),
                     quantile("", 1, outer, x)};
  }

  /// Each line has its own name and colour if there are enough colours, and otherwise each figure.
  void name_lines(const std::vector<std::string>& names) {
    const bool names_each = figure.series.size() <= distinct_colours;
    for (std::size_t i = 0; i < figure.series.size(); ++i) {
      Series& line = figure.series[i];
      const std::string& name = names[owners[i]];
      if (names_each) {
        line.name = std::ranges::count(owners, owners[i]) > 1 ? name + " " + line.name : name;
        continue;
      }
      line.name = i == 0 || owners[i - 1] != owners[i] ? name : "";
      line.colour = series_colour(owners[i]);
    }
  }
};

/// Two scales may differ in their prefix, as kilohertz and hertz do.
bool measure_the_same(const Scale& a, const Scale& b) {
  return a.logarithmic == b.logarithmic && (a.label == b.label || a.shown_scale != b.shown_scale);
}

}  // namespace

struct Overlay::State {
  std::vector<OverlaidPlot> plots;
  Scale first_x;
  std::vector<std::string> names;
};

Overlay::Overlay() : state_(std::make_unique<State>()) {}
Overlay::~Overlay() = default;

bool Overlay::empty() const { return state_->names.empty(); }

void Overlay::add(const std::string& name, Figure figure) {
  State& state = *state_;
  if (figure.picture)
    throw Error(ErrorKind::input, codes::unlike_figures, "gives a picture, which cannot share a figure");
  std::vector<Figure> added = std::exchange(figure.panels, {});
  added.insert(added.begin(), std::move(figure));
  if (empty()) {
    state.first_x = added.front().x;
    for (const Figure& plot : added)
      state.plots.push_back({{.x = plot.x, .y = plot.y, .limits = plot.limits}});
  } else if (const Figure& first = state.plots.front().figure; added.size() != state.plots.size() ||
                                                               !measure_the_same(added.front().x, first.x) ||
                                                               !measure_the_same(added.front().y, first.y)) {
    throw Error(ErrorKind::input, codes::unlike_figures,
                "gives " + added.front().y.label + " over " + added.front().x.label +
                    ", where earlier inputs gave " + first.y.label + " over " + first.x.label);
  }
  for (std::size_t index = 0; index < added.size(); ++index) {
    OverlaidPlot& plot = state.plots[index];
    widen(plot.figure.x, added[index].x);
    widen(plot.figure.y, added[index].y);
    outline_bars(added[index]);
    for (Series& line : added[index].series) {
      plot.add_to_spread(line, state.first_x);
      if (state.names.size() >= distinct_colours) continue;
      plot.figure.series.push_back(std::move(line));
      plot.owners.push_back(state.names.size());
    }
  }
  state.names.push_back(name);
}

Figure Overlay::take() {
  State& state = *state_;
  if (empty()) throw Error(ErrorKind::usage, "an overlay needs a figure");
  const bool is_spread = state.names.size() > distinct_colours;
  for (OverlaidPlot& plot : state.plots)
    is_spread ? plot.show_spread(state.first_x) : plot.name_lines(state.names);
  Figure figure = std::move(state.plots.front().figure);
  for (OverlaidPlot& panel : std::span(state.plots).subspan(1))
    figure.panels.push_back(std::move(panel.figure));
  figure.title = state.names.size() == 1
                     ? state.names.front()
                     : (is_spread ? "The spread of " : "") + counted(state.names.size(), "input");
  return figure;
}

}  // namespace phasor::render
