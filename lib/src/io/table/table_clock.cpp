#include "io/table/table_clock.hpp"

#include <algorithm>
#include <cmath>

#include "io/audio/channel_choice.hpp"
#include "io/bytes.hpp"
#include "io/table/headings.hpp"
#include "io/text/text_cells.hpp"
#include "phasor/io/table.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// The years 2000 and 2100.
constexpr double earliest_unix_time = 946684800;
constexpr double latest_unix_time = 4102444800;
/// Beyond this, a double loses digits that matter between neighbouring rows.
constexpr double large_time = 1e8;

/// How a column moves over the table's first rows.
struct Course {
  double mean_step = 0;
  /// All but a few steps are 0 or more, above 0, or exactly 1. A clock or a counter may start again.
  bool never_falls = false;
  bool always_rises = false;
  bool counts = false;
  bool is_whole = true;
};

/// Without its unit.
Clock clock_at(const TableLayout& layout, std::size_t column) {
  Clock clock{.column = column, .has_stamps = layout.columns[column].holds == Holds::stamps};
  const std::string_view first = layout.rows.front().cell(column);
  if (clock.has_stamps) {
    if (!StampParser().parse(first)) clock.order = DateOrder::day_first;
    const Stamp stamp = StampParser(clock.order).parse(first).value_or(Stamp{});
    clock.origin = stamp.whole;
    clock.period = stamp.period;
  } else if (const double value = parse_number(first, layout.dialect.decimal_mark).value_or(0);
             value > large_time && value < 0x1p62) {
    clock.origin = static_cast<std::int64_t>(value);
  }
  return clock;
}

Course course_of(const TableLayout& layout, std::size_t column) {
  ClockReader reader(clock_at(layout, column), layout.dialect.decimal_mark);
  std::vector<double> times;
  for (const HeadRow& row : layout.rows) {
    if (const std::optional<double> time = reader.read(row.cell(column))) times.push_back(*time);
  }
  if (times.size() < 2) return {};
  const std::size_t steps = times.size() - 1;
  std::size_t falls = 0;
  std::size_t stays = 0;
  std::size_t ones = 0;
  Course course;
  for (std::size_t i = 0; i < steps; ++i) {
    const double step = times[i + 1] - times[i];
    falls += step < 0 ? 1 : 0;
    stays += step == 0 ? 1 : 0;
    ones += step == 1 ? 1 : 0;
    course.mean_step += std::max(step, 0.0) / static_cast<double>(steps);
    course.is_whole = course.is_whole && step == std::floor(step);
  }
  course.never_falls = falls <= (steps + 40) / 50;
  course.always_rises = course.never_falls && stays <= steps / 50;
  course.counts = steps > 1 && steps - ones <= steps / 10;
  return course;
}

/// The unit, from seconds to nanoseconds, in which `value` is from `low` to `high` seconds.
std::optional<double> unit_that_gives(double value, double low, double high) {
  for (const double unit : {1.0, 1e-3, 1e-6, 1e-9}) {
    if (value * unit >= low && value * unit <= high) return unit;
  }
  return std::nullopt;
}

/// The unit in which the column steps as the preamble says.
std::optional<double> unit_by_stated_rate(const TableLayout& layout, const Course& course) {
  constexpr double slack = 0.02;
  if (!layout.preamble.rate || !course.never_falls) return std::nullopt;
  return unit_that_gives(course.mean_step * *layout.preamble.rate, 1 - slack, 1 + slack);
}

ClockName clock_name_of(const TableLayout& layout, std::size_t column) {
  return clock_name({column - std::min(column, layout.margin), layout.columns[column].label.name});
}

/// Nothing if the unit cannot be known. Under `by_default_seconds` it always can.
std::optional<Clock> clock_with_unit(const TableLayout& layout, std::size_t column, bool by_default_seconds) {
  Clock clock = clock_at(layout, column);
  if (clock.has_stamps) return clock;
  const TableColumn& source = layout.columns[column];
  const Course course = course_of(layout, column);
  const std::optional<double> stated = seconds_in(source.label.unit);
  std::optional<double> unit = stated;
  if (!unit) unit = unit_that_gives(static_cast<double>(clock.origin), earliest_unix_time, latest_unix_time);
  if (!unit && !course.counts) unit = unit_by_stated_rate(layout, course);
  if (!unit) unit = layout.preamble.time_unit;
  const bool is_called_time = clock_name_of(layout, column) == ClockName::seconds;
  if (!unit && !is_called_time && course.is_whole && !by_default_seconds) return std::nullopt;
  clock.unit_is_doubtful =
      !unit && !by_default_seconds && (!is_called_time || (course.is_whole && course.mean_step > 1.5));
  clock.seconds = unit.value_or(1);

  const std::string key = key_of(source.label.name);
  clock.is_plain_time = layout.is_plain && !layout.header_is_wider && is_called_time &&
                        (key == "time" || (key == "t" && source.unit_cell.empty())) &&
                        stated.value_or(1) <= 1;
  clock.has_plain_unit = clock.seconds == stated.value_or(1);
  return clock;
}

Clock named_clock(const TableLayout& layout, const TimeColumn& named) {
  std::vector<ChannelLabel> labels;
  std::vector<ChannelLabel> by_unit_cell;
  for (const TableColumn& column : layout.columns) {
    labels.push_back(column.label);
    by_unit_cell.push_back({0, std::string(column.unit_cell)});
  }
  const std::optional<std::size_t> number = as_index(named.column);
  std::vector<std::size_t> found = number ? std::vector{*number} : labels_named(named.column, labels);
  if (found.empty()) found = labels_named(named.column, by_unit_cell);
  if (found.size() != 1 || found[0] >= labels.size()) {
    throw Error(ErrorKind::input, codes::no_such_column,
                std::string(found.size() > 1 ? "has several columns '" : "has no column '") + named.column +
                    "'; its columns are " + list_of(labels));
  }
  const TableColumn& column = layout.columns[found[0]];
  if (!is_value(column.holds))
    throw Error(ErrorKind::input, codes::no_such_column, column.title() + " holds neither numbers nor dates");
  Clock clock = clock_with_unit(layout, found[0], true).value_or(Clock{});
  clock.is_plain_time = false;
  if (named.unit.empty() || clock.has_stamps) return clock;
  const std::optional<double> unit = seconds_in(named.unit);
  if (!unit)
    throw Error(ErrorKind::usage, "'" + named.unit + "' is not a unit of time such as s, ms, us or ns");
  clock.seconds = *unit;
  return clock;
}

}  // namespace

std::optional<double> ClockReader::read(std::string_view cell) {
  if (clock_.has_stamps) {
    const std::optional<Stamp> stamp = stamps_.parse(cell);
    return stamp ? std::optional(static_cast<double>(stamp->whole - clock_.origin) + stamp->fraction)
                 : std::nullopt;
  }
  std::string_view rest = cell;
  const auto whole = leading_number<std::int64_t>(take_digits(rest));
  const bool is_exact =
      clock_.origin != 0 && whole > 0 &&
      (rest.empty() || (rest[0] == decimal_mark_ && std::ranges::all_of(rest.substr(1), is_digit)));
  if (is_exact)
    return static_cast<double>(whole - clock_.origin) + parse_number(rest, decimal_mark_).value_or(0);
  const std::optional<double> value = parse_number(cell, decimal_mark_);
  return value && std::isfinite(*value) ? std::optional(*value - static_cast<double>(clock_.origin))
                                        : std::nullopt;
}

bool is_clock(const TableLayout& layout, std::size_t column) {
  const TableColumn& source = layout.columns[column];
  if (source.holds != Holds::numbers) return source.holds == Holds::stamps;
  const ClockName name = clock_name_of(layout, column);
  const bool is_timed = name != ClockName::none || seconds_in(source.label.unit);
  if (name == ClockName::seconds || (!is_timed && !layout.preamble.rate)) return name == ClockName::seconds;
  const Course course = course_of(layout, column);
  if (is_timed) return course.never_falls && course.mean_step > 0;
  return course.always_rises && !course.counts && unit_by_stated_rate(layout, course) == 1.0;
}

bool is_row_numbers(const TableLayout& layout, std::size_t column, const std::optional<Clock>& clock) {
  const bool leads = column <= layout.margin || (clock && column < clock->column);
  const TableColumn& source = layout.columns[column];
  const bool is_so_named = !source.heading.empty() && names_row_numbers(source.label.name);
  return column < layout.margin ||
         ((is_so_named || (leads && source.label.unit.empty())) && course_of(layout, column).counts);
}

std::optional<Clock> find_clock(const TableLayout& layout, const std::optional<TimeColumn>& named) {
  if (named) return named_clock(layout, *named);
  std::optional<Clock> best;
  int best_rank = 0;
  for (std::size_t column = 0; column < layout.width; ++column) {
    if (!is_clock(layout, column)) continue;
    const std::optional<Clock> clock = clock_with_unit(layout, column, false);
    const Course course = course_of(layout, column);
    const bool moves = course.mean_step > 0;
    // A clock that stands still is taken last, and only to say what is wrong with it.
    const int rank = !clock                    ? 0
                     : !moves                  ? (layout.preamble.rate ? 0 : 1 + (clock->period > 0 ? 1 : 0))
                     : clock->is_plain_time    ? 6
                     : !course.always_rises    ? 3
                     : clock->unit_is_doubtful ? 4
                                               : 5;
    if (rank > best_rank) std::tie(best, best_rank) = std::pair(clock, rank);
  }
  return best;
}

}  // namespace phasor::io
