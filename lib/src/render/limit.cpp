#include "phasor/render/limit.hpp"

#include <algorithm>
#include <cmath>

#include "phasor/text.hpp"

namespace phasor::render {
namespace {

[[noreturn]] void fail_limit(const std::string& cause) {
  throw Error(ErrorKind::input,
              cause + "; a limit is a table of frequency_hz, rising from above 0, and low, high or both");
}

/// A name may be followed by a unit, as in low_db. The table's number of columns if there is none.
std::size_t column_index(const io::Table& table, std::string_view name) {
  const auto is_named = [name](const io::Column& column) {
    return (lowercase(column.name) + "_").starts_with(std::string(name) + "_");
  };
  return std::ranges::find_if(table.columns, is_named) - table.columns.begin();
}

/// NaN beyond the line's ends. At a step, `looser` picks one of the two values.
double limit_at(const std::vector<Point>& line, double hertz, double (*looser)(double, double)) {
  const auto first = std::ranges::lower_bound(line, hertz, {}, &Point::x);
  const auto end = std::ranges::upper_bound(line, hertz, {}, &Point::x);
  if (first != end) return looser(first->y, std::prev(end)->y);
  if (first == line.begin() || first == line.end()) return NAN;
  const Point before = *std::prev(first);
  return std::lerp(before.y, first->y, std::log(hertz / before.x) / std::log(first->x / before.x));
}

/// With points close enough to show its bend on a linear scale too, and none beyond the scale.
Series limit_series(const std::vector<Point>& line, const Scale& x) {
  constexpr int steps = 64;
  Series series{"limit"};
  for (std::size_t i = 1; i < line.size(); ++i) {
    const double from = std::max(line[i - 1].x, x.from);
    const double to = std::min(line[i].x, x.to);
    for (int step = 0; step <= steps && from <= to; ++step) {
      const double hertz = from * std::pow(to / from, static_cast<double>(step) / steps);
      const double part = line[i].x > line[i - 1].x
                              ? std::log(hertz / line[i - 1].x) / std::log(line[i].x / line[i - 1].x)
                              : static_cast<double>(step) / steps;
      series.line_x.push_back(hertz);
      series.values.push_back(std::lerp(line[i - 1].y, line[i].y, part));
    }
  }
  return series;
}

void make_room_for(Scale& y, double value) {
  constexpr double margin = 0.05;
  if (!std::isfinite(y.position(value))) return;
  const Scale before = y;
  y.from = before.value_at(std::min(0.0, before.position(value) - margin));
  y.to = before.value_at(std::max(1.0, before.position(value) + margin));
}

}  // namespace

Limit::Limit(const io::Table& table) {
  const std::size_t hertz = column_index(table, "frequency_hz");
  if (table.rows == 0) fail_limit("has no rows");
  if (hertz == table.columns.size()) fail_limit("has no column frequency_hz");
  const Array<double> cells = table.numbers();
  for (std::size_t row = 0; row < table.rows; ++row) {
    const double frequency = cells.row(row)[hertz];
    const std::string place = " in row " + std::to_string(row + 1);
    if (!(frequency > 0 && std::isfinite(frequency))) fail_limit("has no frequency above 0" + place);
    if (row > 0 && frequency < cells.row(row - 1)[hertz])
      fail_limit("is not sorted: its frequency falls" + place);
    const auto add = [&](const char* name, std::vector<Point>& line) {
      const std::size_t column = column_index(table, name);
      const double value = column < table.columns.size() ? cells.row(row)[column] : NAN;
      if (std::isfinite(value)) line.push_back({frequency, value});
      return value;
    };
    const double low = add("low", low_);
    if (low > add("high", high_)) fail_limit("has its low above its high" + place);
  }
  if (low_.empty() && high_.empty()) fail_limit("has no value under low or high");
  if (low_.size() == 1 || high_.size() == 1)
    fail_limit("has a limit at only one frequency, which spans nothing");
}

std::optional<Message> Limit::judge(const Result& result) const {
  const io::Table table = table_of(result, true);
  const std::size_t width = table.columns.size();
  const std::size_t centres = column_index(table, "center_hz");
  const std::size_t hertz = std::min(centres, column_index(table, "frequency_hz"));
  if (hertz == width) throw Error(ErrorKind::usage, "a limit judges levels over frequency");
  // Bands have their level last, a response has its gain first, and bins have a column for each channel.
  const std::size_t first = centres < width ? width - 1 : hertz + 1;
  const std::size_t end = first == column_index(table, "gain_db") ? first + 1 : width;

  const Array<double> cells = table.numbers();
  std::optional<double> worst;
  std::string finding;
  for (std::size_t row = 0; row < table.rows; ++row) {
    const double frequency = cells.row(row)[hertz];
    const double low = limit_at(low_, frequency, std::fmin);
    const double high = limit_at(high_, frequency, std::fmax);
    for (std::size_t column = first; column < end; ++column) {
      const double level = cells.row(row)[column];
      const double excess = std::fmax(low - level, level - high);
      if (std::isnan(excess) || (worst && excess <= *worst)) continue;
      worst = excess;
      if (excess <= 0) continue;
      finding = "fails its limit, at worst at " + rounded(frequency, 6) + " Hz, where " +
                table.columns[column].name + " is " + rounded(level) +
                (centres < width ? " in channel " + rounded(cells.row(row)[0]) : "") + ", which is " +
                rounded(excess, 3) + (level > high ? " above " + rounded(high) : " below " + rounded(low));
    }
  }
  if (!worst) {
    throw Error(ErrorKind::input, "has no level within the frequencies of its limit, since it reaches from " +
                                      rounded(cells[hertz], 6) + " to " +
                                      rounded(cells.row(table.rows - 1)[hertz], 6) +
                                      " Hz; give a limit that covers some of them");
  }
  return *worst > 0 ? std::optional<Message>(finding) : std::nullopt;
}

Result Limit::shown_on(Result result) const {
  if (!result.figure) return result;
  result.figure = [draw = std::move(result.figure), limit = *this] {
    Figure figure = draw();
    for (const std::vector<Point>* line : {&limit.low_, &limit.high_}) {
      Series series = limit_series(*line, figure.x);
      if (series.values.empty()) continue;
      make_room_for(figure.y, std::ranges::min(series.values));
      make_room_for(figure.y, std::ranges::max(series.values));
      figure.limits.push_back(std::move(series));
    }
    return figure;
  };
  return result;
}

}  // namespace phasor::render
