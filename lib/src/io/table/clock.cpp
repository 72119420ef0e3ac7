#include "io/table/clock.hpp"

#include <algorithm>

#include "io/audio/channel_choice.hpp"
#include "io/bytes.hpp"
#include "io/table/headings.hpp"
#include "io/text/numbers.hpp"
#include "phasor/io/table.hpp"

namespace phasor::io {
namespace {

/// The years 2000 and 2100.
constexpr double earliest_unix_time = 946684800;
constexpr double latest_unix_time = 4102444800;
/// The same years in the days that a spreadsheet counts.
constexpr double earliest_spreadsheet_date = 36526;
constexpr double latest_spreadsheet_date = 73051;
/// Beyond this, a double loses digits that matter between neighbouring rows.
constexpr double large_time = 1e8;
/// A microcontroller counts its microseconds or milliseconds in 32 bits.
constexpr double counter_period = 0x1p32;

/// How a column moves over the table's first rows.
struct ColumnTrend {
  double mean_step = 0;
  /// All but a few steps are 0 or more, above 0, or exactly 1. A clock or a counter may start again.
  bool never_falls = false;
  bool always_rises = false;
  bool counts = false;
  bool has_whole_steps = true;
};

std::optional<Stamp> model_stamp(const TableLayout& layout, std::size_t column,
                                 std::optional<DateOrder> order = {}) {
  const std::string_view cell = layout.model_row().cell(column);
  if (!order) order = first_date_order(cell);
  return order && layout.columns[column].type == CellType::stamp ? StampParser(*order).parse(cell)
                                                                 : std::nullopt;
}

bool follows_date(const TableLayout& layout, std::size_t column) {
  const std::optional<Stamp> date = column > 0 ? model_stamp(layout, column - 1) : std::nullopt;
  return date && !date->has_time && model_stamp(layout, column).value_or(Stamp{}).period == seconds_per_day;
}

/// Nothing if its first date cannot be read in that order.
std::optional<Clock> clock_of_stamps(const TableLayout& layout, std::size_t column, DateOrder order) {
  const bool has_date_column = follows_date(layout, column);
  const std::optional<Stamp> stamp = model_stamp(layout, column, order);
  const std::optional<Stamp> date = has_date_column ? model_stamp(layout, column - 1, order) : Stamp{};
  if (!stamp || !date) return std::nullopt;
  return Clock{.column = column,
               .follows_date = has_date_column,
               .has_stamps = true,
               .order = order,
               .origin = date->whole + stamp->whole,
               .period = stamp->period,
               .is_local = !stamp->has_offset && (has_date_column || stamp->period == 0)};
}

/// Without its unit.
Clock clock_at(const TableLayout& layout, std::size_t column) {
  const HeadRow& model = layout.model_row();
  if (layout.columns[column].type == CellType::stamp) {
    const std::string_view date = model.cell(column - (follows_date(layout, column) ? 1 : 0));
    return clock_of_stamps(layout, column, first_date_order(date).value_or(DateOrder{})).value_or(Clock{});
  }
  const double first = parse_number(model.cell(column), layout.dialect.decimal_mark).value_or(0);
  return {.column = column,
          .origin = first > large_time && first < 0x1p62 ? static_cast<std::int64_t>(first) : 0};
}

ColumnTrend trend_of(const TableLayout& layout, std::size_t column) {
  const Clock clock = clock_at(layout, column);
  ClockReader reader(clock, layout.dialect.decimal_mark);
  std::vector<double> times;
  for (const HeadRow& row : layout.rows()) {
    if (clock.follows_date) reader.read_date(row.cell(column - 1));
    if (const std::optional<double> time = reader.read(row.cell(column))) times.push_back(*time);
  }
  if (times.size() < 2) return {};
  const std::size_t steps = times.size() - 1;
  std::size_t falls = 0;
  std::size_t stays = 0;
  std::size_t ones = 0;
  ColumnTrend trend;
  for (std::size_t i = 0; i < steps; ++i) {
    const double step = times[i + 1] - times[i];
    falls += step < 0 ? 1 : 0;
    stays += step == 0 ? 1 : 0;
    ones += step == 1 ? 1 : 0;
    trend.mean_step += std::max(step, 0.0) / static_cast<double>(steps);
    trend.has_whole_steps = trend.has_whole_steps && step == std::floor(step);
  }
  // One step in fifty may be an exception, and one fall from ten steps on. A counter may wrap at ten.
  trend.never_falls = falls <= (steps + 40) / 50;
  trend.always_rises = trend.never_falls && stays <= steps / 50;
  trend.counts = steps > 1 && steps - ones <= steps / 10;
  return trend;
}

/// The unit, from minutes to nanoseconds, in which `value` is from `low` to `high` seconds.
std::optional<double> unit_that_gives(double value, double low, double high) {
  for (const double unit : {60.0, 1.0, 1e-3, 1e-6, 1e-9}) {
    if (value * unit >= low && value * unit <= high) return unit;
  }
  return std::nullopt;
}

/// The unit in which the column steps as the preamble says.
std::optional<double> unit_by_stated_rate(const TableLayout& layout, const ColumnTrend& trend) {
  constexpr double slack = 0.02;
  if (!layout.preamble.rate || !trend.never_falls || trend.counts) return std::nullopt;
  return unit_that_gives(trend.mean_step * *layout.preamble.rate, 1 - slack, 1 + slack);
}

ClockName clock_name_of(const TableLayout& layout, std::size_t column) {
  return clock_name({column - std::min(column, layout.margin), layout.columns[column].label.name});
}

bool holds_spreadsheet_dates(const TableLayout& layout, std::size_t column) {
  const double first = parse_number(layout.model_row().cell(column), layout.dialect.decimal_mark).value_or(0);
  return key_of(layout.columns[column].label.name).starts_with("date") &&
         first >= earliest_spreadsheet_date && first <= latest_spreadsheet_date &&
         !trend_of(layout, column).has_whole_steps;
}

/// The seconds in a clock's unit, by the best evidence that the table has.
std::optional<double> evident_unit(const TableLayout& layout, const Clock& clock) {
  if (clock.has_stamps) return 1;
  std::optional<double> unit = seconds_in(layout.columns[clock.column].label.unit);
  if (!unit) unit = unit_that_gives(static_cast<double>(clock.origin), earliest_unix_time, latest_unix_time);
  if (!unit) unit = unit_by_stated_rate(layout, trend_of(layout, clock.column));
  if (!unit) unit = seconds_in(layout.preamble.axis_unit);
  return !unit && holds_spreadsheet_dates(layout, clock.column) ? seconds_per_day : unit;
}

Clock with_unit(Clock clock, double seconds) {
  clock.seconds = seconds;
  if (seconds < 1 && static_cast<double>(clock.origin) < counter_period) clock.period = counter_period;
  return clock;
}

/// Nothing if the unit cannot even be guessed.
std::optional<Clock> clock_with_unit(const TableLayout& layout, std::size_t column) {
  Clock clock = clock_at(layout, column);
  if (const std::optional<double> unit = evident_unit(layout, clock)) return with_unit(clock, *unit);
  const ColumnTrend trend = trend_of(layout, column);
  const bool is_in_seconds_by_name = clock_name_of(layout, column) == ClockName::seconds;
  if (!is_in_seconds_by_name && trend.has_whole_steps) return std::nullopt;
  // Whole steps of 2 or more are as likely milliseconds.
  clock.unit_is_doubtful = !is_in_seconds_by_name || (trend.has_whole_steps && trend.mean_step > 1.5);
  return clock;
}

Clock named_clock(const TableLayout& layout, const TimeColumn& named) {
  std::vector<ChannelLabel> labels;
  std::vector<ChannelLabel> by_unit_cell;
  for (const TableColumn& column : layout.columns) {
    labels.push_back(column.label);
    by_unit_cell.push_back({0, column.unit_cell});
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
  if (!is_value(column.type))
    throw Error(ErrorKind::input, codes::no_such_column, column.title() + " holds neither numbers nor dates");
  const Clock clock = clock_at(layout, found[0]);
  if (named.unit.empty() || clock.has_stamps)
    return with_unit(clock, evident_unit(layout, clock).value_or(1));
  const std::optional<double> unit = seconds_in(named.unit);
  if (!unit)
    throw Error(ErrorKind::usage, "'" + named.unit + "' is not a unit of time such as s, ms, us or ns");
  return with_unit(clock, *unit);
}

}  // namespace

bool ClockReader::read_date(std::string_view cell) {
  const std::optional<Stamp> date = dates_.parse(cell);
  if (date) date_ = date->whole;
  return date.has_value();
}

std::optional<double> ClockReader::read(std::string_view cell) {
  if (clock_.has_stamps) {
    const std::optional<Stamp> stamp = stamps_.parse(cell);
    if (!stamp) return std::nullopt;
    return static_cast<double>(date_ + stamp->whole - clock_.origin) + stamp->fraction;
  }
  // The origin is taken off the whole part first, so that a large time keeps all its digits.
  std::string_view rest = cell;
  const auto whole = leading_number<std::int64_t>(take_digits(rest));
  if (clock_.origin != 0 && whole > 0 &&
      (rest.empty() || (rest[0] == decimal_mark_ && std::ranges::all_of(rest.substr(1), is_digit))))
    return static_cast<double>(whole - clock_.origin) + parse_number(rest, decimal_mark_).value_or(0);
  const std::optional<double> value = parse_number(cell, decimal_mark_);
  if (!value || !std::isfinite(*value)) return std::nullopt;
  return *value - static_cast<double>(clock_.origin);
}

bool ClockUnwrapper::is_daylight_saving_jump(double step) const {
  // Stamps may be rounded to the second, and late by a part of a step.
  const double slack = 2 + std::min(last_step_, 120.0) / 2;
  if (!(std::abs(std::abs(step - last_step_) - seconds_per_hour) <= slack)) return false;
  const double before = static_cast<double>(clock_.origin) + last_time_;
  const double next_hour = std::ceil(before / seconds_per_hour) * seconds_per_hour;
  return next_hour - before <= last_step_ + slack &&
         may_change_daylight_saving(static_cast<std::int64_t>(before));
}

double ClockUnwrapper::unwrap(double time) {
  const double step = time - last_time_;
  double jump = 0;
  if (clock_.period > 0 && step < -clock_.period / 2) {
    jump = -clock_.period;
  } else if (clock_.is_local && is_daylight_saving_jump(step)) {
    jump = std::copysign(seconds_per_hour, step - last_step_);
    ++changes_;
  }
  last_time_ = time;
  last_step_ = step - jump;
  offset_ -= jump;
  return time + offset_;
}

bool is_clock(const TableLayout& layout, std::size_t column) {
  const TableColumn& source = layout.columns[column];
  if (source.type != CellType::number) return source.type == CellType::stamp;
  const ClockName name = clock_name_of(layout, column);
  if (name == ClockName::seconds) return true;
  const bool hints_at_time = name == ClockName::stamp || seconds_in(source.label.unit);
  if (!hints_at_time && !layout.preamble.rate) return false;
  const ColumnTrend trend = trend_of(layout, column);
  if (hints_at_time) return trend.never_falls && trend.mean_step > 0;
  // With no hint, steps that fit the stated rate only in a smaller unit may well be a count.
  return trend.always_rises && unit_by_stated_rate(layout, trend) >= 1.0;
}

bool is_called_time(const TableLayout& layout, std::size_t column) {
  const TableColumn& source = layout.columns[column];
  const std::string key = key_of(source.label.name);
  return key == "time" || (key == "t" && column <= layout.margin && source.unit_cell.empty());
}

bool is_row_numbers(const TableLayout& layout, std::size_t column, const std::optional<Clock>& clock) {
  const bool leads = column <= layout.margin || (clock && column < clock->column);
  const TableColumn& source = layout.columns[column];
  const bool is_so_named = !source.heading.empty() && names_row_numbers(source.label.name);
  return column < layout.margin ||
         ((is_so_named || (leads && source.label.unit.empty())) && trend_of(layout, column).counts);
}

bool rises_like_time(const TableLayout& layout, std::size_t column) {
  const ColumnTrend trend = trend_of(layout, column);
  return trend.always_rises && !trend.counts;
}

std::optional<Clock> find_clock(const TableLayout& layout, const std::optional<TimeColumn>& named) {
  if (named) return named_clock(layout, *named);
  std::optional<Clock> best;
  std::array<bool, 4> best_merits{};
  for (std::size_t column = 0; column < layout.width; ++column) {
    const bool is_date_of_next = column + 1 < layout.width && follows_date(layout, column + 1);
    if (is_date_of_next || !is_clock(layout, column)) continue;
    const std::optional<Clock> clock = clock_with_unit(layout, column);
    const ColumnTrend trend = trend_of(layout, column);
    // A clock that stands still at first is taken last, and only where nothing else gives a rate.
    const bool moves = trend.mean_step > 0;
    if (!clock || (!moves && layout.preamble.rate)) continue;
    const std::array merits{moves, layout.is_numeric && is_called_time(layout, column), trend.always_rises,
                            !clock->unit_is_doubtful};
    if (!best || merits > best_merits) std::tie(best, best_merits) = std::pair(clock, merits);
  }
  return best;
}

std::vector<Clock> readings_of(const TableLayout& layout, const Clock& clock) {
  const std::optional<Stamp> date = model_stamp(layout, clock.column - (clock.follows_date ? 1 : 0));
  if (!date || !date->depends_on_order) return {clock};
  std::vector<Clock> readings;
  for (const DateOrder order : {DateOrder::month_first, DateOrder::day_first, DateOrder::year_first}) {
    if (const std::optional<Clock> reading = clock_of_stamps(layout, clock.column, order))
      readings.push_back(*reading);
  }
  return readings;
}

}  // namespace phasor::io
