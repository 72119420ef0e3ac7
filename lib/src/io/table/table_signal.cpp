#include "io/table/table_signal.hpp"

#include <algorithm>

#include "io/audio/readers.hpp"
#include "io/table/headings.hpp"
#include "io/table/timing.hpp"
#include "phasor/io/table.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

using Columns = std::vector<std::size_t>;

class TableReader final : public AudioReader {
 public:
  TableReader(OpenedTable& table, RowPlan plan, const Timing& timing, std::vector<ChannelLabel> labels)
      : rows_(table, std::move(plan)), left_(timing.frames) {
    format_.rate = timing.rate;
    format_.channels = labels.size();
    format_.type = ElementType::float64;
    format_.frames = timing.frames;
    format_.frames_are_exact = true;
    format_.labels = std::move(labels);
    if (timing.grid) regridder_.emplace(*timing.grid, format_.channels, [this] { return next_rows(); });
  }

  ArrayView next() override {
    ArrayView block;
    if (regridder_) {
      block = regridder_->next(std::min<std::uint64_t>(block_frames(format_), left_));
    } else {
      const TimedRows rows = next_rows();
      block = {rows.values, format_.type, {rows.times.size(), format_.channels}};
    }
    if (block.shape[0] > left_ || (block.shape[0] == 0 && left_ > 0)) fail_changed_text();
    left_ -= block.shape[0];
    return block;
  }

 private:
  TimedRows next_rows() {
    const ParsedRows* rows = rows_.next();
    return rows != nullptr ? TimedRows{{rows->times.data(), rows->count}, rows->values.data()} : TimedRows{};
  }

  TableRows rows_;
  std::optional<Regridder> regridder_;
  std::uint64_t left_;
};

bool is_part_of_clock(const std::optional<Clock>& clock, std::size_t column) {
  return clock && (column == clock->column || (clock->follows_date && column + 1 == clock->column));
}

/// Why a column is no channel. Empty if it is one.
std::string_view reason_to_leave_out(const TableLayout& layout, std::size_t column,
                                     const std::optional<Clock>& clock) {
  const CellType type = layout.columns[column].type;
  if (!is_value(type)) return type == CellType::empty ? "empty" : "not numbers";
  if (is_clock(layout, column)) return clock ? "a further clock" : "a clock";
  return is_row_numbers(layout, column, clock) ? "row numbers" : "";
}

/// The columns of numbers but for clocks and row numbers. If that leaves none, the last column of numbers.
Columns measured_columns(const TableLayout& layout, const std::optional<Clock>& clock) {
  Columns measured;
  Columns last;
  for (std::size_t column = layout.margin; column < layout.width; ++column) {
    if (layout.columns[column].type != CellType::number || is_part_of_clock(clock, column)) continue;
    last = {column};
    if (reason_to_leave_out(layout, column, clock).empty()) measured.push_back(column);
  }
  if (last.empty())
    throw Error(ErrorKind::input, "has no column of numbers beside its time; give a table with values");
  return measured.empty() ? last : measured;
}

/// Scripts count on the channel numbers that release 1.0 gave. It read a table of nothing but numbers if it
/// was given a rate, or if an even column was called "time" and was in seconds or its own stated unit. Every
/// column but that one was a channel. Nothing for any other table.
std::optional<Columns> channels_of_release_1(const TableLayout& layout, const std::optional<Clock>& clock,
                                             bool rate_is_given, const Timing& timing,
                                             const ReadOptions& options) {
  if (!layout.is_numeric || options.time) return std::nullopt;
  const double unit = clock ? seconds_in(layout.columns[clock->column].label.unit).value_or(1) : 1;
  const bool knew_clock =
      clock && is_called_time(layout, clock->column) && unit <= 1 && !layout.header_is_wider;
  if (!rate_is_given && !(knew_clock && clock->seconds == unit && timing.is_nearly_even)) return std::nullopt;
  Columns channels;
  for (std::size_t column = layout.margin; column < layout.width; ++column) {
    if (!knew_clock || column != clock->column) channels.push_back(column);
  }
  return channels;
}

/// Tells of each column that is not what a user would expect: left out, or a channel though it measures
/// nothing.
void report_columns(const TableLayout& layout, const std::optional<Clock>& clock, const Columns& channels,
                    const Columns& measured, const Listener& listener) {
  std::vector<std::string> left_out;
  for (const TableColumn& column : layout.columns) {
    const std::size_t index = column.label.number;
    if (std::ranges::binary_search(measured, index)) continue;
    const std::string reason(reason_to_leave_out(layout, index, clock));
    const auto channel = std::ranges::find(channels, index);
    // Instruments name columns for remarks and settings that they leave empty.
    const bool is_filler =
        column.type == CellType::empty
            ? column.heading.empty() || index < layout.margin || index >= layout.width
            : column.type == CellType::words && column.heading.empty() && layout.head.has_settings_beside;
    const std::string_view cell = layout.model_row().cell(index);
    if (channel != channels.end() && is_part_of_clock(clock, index)) {
      listener.note({codes::doubtful_time,
                     column.title() + " looks like a time, but with a rate given it counts as a channel",
                     {{"column", column.handle()}}});
    } else if (channel != channels.end()) {
      listener.note({codes::counter_as_channel,
                     column.title() + " (" + reason + ") counts as channel " +
                         std::to_string(channel - channels.begin()),
                     {{"column", layout.columns[clock ? clock->column : index].handle()}}});
    } else if (is_filler || is_part_of_clock(clock, index)) {
      continue;
    } else if (column.type == CellType::words && has_digit(cell.substr(0, 2))) {
      listener.warn("left out " + column.title() + ", as " + excerpt(cell) + " is not a plain number");
    } else {
      left_out.push_back(column.title() + " (" + reason + ")");
    }
  }
  if (!left_out.empty()) listener.note("left out " + joined(left_out, ", "));
}

/// The unit that the preamble gives a measured column. Whole numbers get none, as scopes state volts above a
/// converter's codes too.
std::string unit_in_preamble(const TableLayout& layout, const Columns& measured, std::size_t column) {
  const std::vector<std::string>& units = layout.preamble.units;
  const std::size_t place = std::ranges::find(measured, column) - measured.begin();
  const auto is_whole = [&](const HeadRow& row) { return consists_of(row.cell(column), "+-0123456789"); };
  if (units.empty() || place == measured.size() || std::ranges::all_of(layout.rows(), is_whole)) return {};
  if (units.size() == measured.size()) return units[place];
  return std::ranges::count(units, units[0]) == std::ssize(units) ? units[0] : "";
}

/// A scope saves its own FFT just as it saves a trace, with a step that is in hertz.
void warn_unless_in_time(const TableLayout& layout, const std::optional<Clock>& clock,
                         const Listener& listener) {
  std::string unit = layout.preamble.axis_unit;
  const ChannelLabel& first = layout.columns[layout.margin].label;
  const bool starts_with_frequency = first.unit.ends_with("Hz") || key_of(first.name).starts_with("freq");
  if (!clock && starts_with_frequency && rises_like_time(layout, layout.margin)) unit = "Hz";
  if (unit.empty() || seconds_in(unit)) return;
  listener.warn("its rows step in " + unit + ", not in time, so " +
                (unit.ends_with("Hz") ? "it is a spectrum already; export the waveform instead"
                                      : "read its hertz as cycles per " + unit));
}

/// Checks every column of numbers, and keeps none but the clock.
RowPlan checking_plan(const TableLayout& layout, const std::optional<Clock>& clock, Columns measured) {
  RowPlan plan{.roles = {}, .clock = clock, .measured = std::move(measured)};
  for (const TableColumn& column : layout.columns) {
    const bool has_numbers = column.type == CellType::number && column.label.number >= layout.margin;
    plan.roles.push_back(has_numbers                      ? Role::checked
                         : column.type == CellType::empty ? Role::vacant
                                                          : Role::ignored);
  }
  if (clock) plan.roles[clock->column] = Role::time;
  if (clock && clock->follows_date) plan.roles[clock->column - 1] = Role::date;
  return plan;
}

}  // namespace

std::unique_ptr<AudioReader> stream_table(OpenedTable& table, const std::optional<Clock>& clock,
                                          const ReadOptions& options) {
  const TableLayout& layout = table.layout;
  const Listener listener(options);
  // Where times are resampled, the rate is that of the grid.
  const bool rate_is_given = options.rate > 0 && !(clock && options.resample >= Resampling::cubic);
  if (!rate_is_given && !options.time) warn_unless_in_time(layout, clock, listener);
  if (!rate_is_given && !clock && layout.preamble.sentence_line > 0)
    listener.note("took its rate from line " + std::to_string(layout.preamble.sentence_line));
  if (!rate_is_given && clock && clock->unit_is_doubtful) {
    const TableColumn& column = layout.columns[clock->column];
    listener.note({codes::doubtful_time,
                   column.title() + " has no unit, and is taken as seconds",
                   {{"column", column.handle()}}});
  }
  if (rate_is_given && !clock && layout.is_numeric && layout.header_line == 0 &&
      layout.width - layout.margin > 1)
    listener.note("its columns are taken as channels");

  const Columns measured = measured_columns(layout, clock);
  RowPlan plan = checking_plan(layout, rate_is_given ? std::nullopt : clock, measured);
  const Timing timing =
      find_timing(table, plan, rate_is_given ? options.rate : layout.preamble.rate.value_or(0), options);
  const Columns channels =
      channels_of_release_1(layout, clock, rate_is_given, timing, options).value_or(measured);
  report_columns(layout, clock, channels, measured, listener);

  std::vector<ChannelLabel> labels;
  for (const std::size_t column : channels) {
    plan.roles[column] = Role::value;
    const ChannelLabel& label = layout.columns[column].label;
    labels.push_back({labels.size(), label.name,
                      label.unit.empty() ? unit_in_preamble(layout, measured, column) : label.unit});
  }
  if (plan.clock && !timing.grid) {
    std::ranges::replace_if(
        plan.roles, [](Role role) { return role == Role::time || role == Role::date; }, Role::ignored);
    plan.clock.reset();
  }
  return std::make_unique<TableReader>(table, std::move(plan), timing, std::move(labels));
}

}  // namespace phasor::io
