#include "io/table/table_signal.hpp"

#include <algorithm>

#include "core/listener.hpp"
#include "io/audio/readers.hpp"
#include "io/table/regridder.hpp"
#include "io/table/time_survey.hpp"
#include "io/text/text_cells.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// Up to 4 MiB, every cell is checked before the first sample is handed out. A longer table's first pass
/// reads only its times.
constexpr std::size_t most_checked_pieces = 16;

class TableReader final : public AudioReader {
 public:
  TableReader(OpenedTable& table, RowPlan plan, const Timing& timing, std::vector<ChannelLabel> labels,
              Notify warn)
      : rows_(table, std::move(plan)), left_(timing.frames), warn_(std::move(warn)) {
    format_.rate = timing.rate;
    format_.channels = labels.size();
    format_.type = ElementType::float64;
    format_.frames = timing.frames;
    format_.frames_are_exact = true;
    format_.labels = std::move(labels);
    if (timing.grid) regridder_.emplace(rows_, *timing.grid, timing.frames);
  }

  ArrayView next() override {
    ArrayView block = regridder_ ? regridder_->next(block_frames(format_)) : next_rows();
    if (block.shape[0] > left_ || (block.shape[0] == 0 && left_ > 0)) fail_changed_text();
    left_ -= block.shape[0];
    if (block.shape[0] == 0 && rows_.footer_lines() > 0 && warn_)
      std::exchange(warn_,
                    {})("left out " + counted(rows_.footer_lines(), "line") + " of words after the last row");
    return block;
  }

 private:
  ArrayView next_rows() {
    const ParsedRows* rows = rows_.next();
    return {rows != nullptr ? rows->values.data() : nullptr,
            format_.type,
            {rows != nullptr ? rows->count : 0, format_.channels}};
  }

  TableRows rows_;
  std::optional<Regridder> regridder_;
  std::uint64_t left_;
  Notify warn_;
};

std::size_t count_rows(OpenedTable& table, const RowPlan& plan) {
  std::size_t count = 0;
  for (TableRows rows(table, plan); const ParsedRows* block = rows.next();) count += block->count;
  return count;
}

/// Checks every column of numbers, and keeps none but the clock.
RowPlan checking_plan(const TableLayout& layout, const std::optional<Clock>& clock) {
  RowPlan plan{.roles = {}, .clock = clock, .allows_footer = true};
  for (const TableColumn& column : layout.columns) {
    const bool is_kept = column.holds == Holds::numbers && column.label.number >= layout.margin;
    plan.roles.push_back(is_kept                          ? Role::checked
                         : column.holds == Holds::nothing ? Role::vacant
                                                          : Role::ignored);
  }
  if (clock) plan.roles[clock->column] = Role::time;
  return plan;
}

/// Whether 01/06/2025 is in January or in June matters once the date changes. The true order gives the
/// shorter record, as a day is shorter than a month.
DateOrder settle_date_order(OpenedTable& table, RowPlan plan, Clock clock, const Notify& notify) {
  const auto duration_in = [&](DateOrder order) {
    clock.order = order;
    plan.clock = clock;
    try {
      TableRows rows(table, plan);
      const StepSurvey steps = survey_steps(rows);
      return steps.shortest >= 0 ? steps.last - steps.first : HUGE_VAL;
    } catch (const Error&) {
      return HUGE_VAL;
    }
  };
  const DateOrder usual = clock.order;
  const double month_first = duration_in(DateOrder::month_first);
  const double day_first = duration_in(DateOrder::day_first);
  if (month_first == day_first) return usual;
  if (std::isfinite(month_first + day_first))
    notify(std::string("its dates are taken to have the ") + (day_first < month_first ? "day" : "month") +
           " first");
  return day_first < month_first ? DateOrder::day_first : DateOrder::month_first;
}

/// With a clock in `plan`, by its times; otherwise at `rate`.
Timing time_rows(OpenedTable& table, RowPlan& plan, double rate, const ReadOptions& options) {
  RowPlan first_pass = plan;
  first_pass.skims = table.file.pieces() > most_checked_pieces;
  try {
    if (!plan.clock) {
      *std::ranges::find(first_pass.roles, Role::checked) = Role::value;
      return {rate, count_rows(table, first_pass)};
    }
    Clock& clock = *plan.clock;
    if (clock.has_stamps && has_unordered_date(table.layout.rows.front().cell(clock.column)))
      clock.order = settle_date_order(table, first_pass, clock,
                                      [l = Listener(options)](const Message& m) { l.note(m); });
    first_pass.clock = clock;
    return find_timing(table, first_pass, options);
  } catch (const Error&) {
    // A cell that was skimmed over may be the first fault.
    if (first_pass.skims) count_rows(table, plan);
    throw;
  }
}

/// Marks the channels in `plan`, and tells of the columns that are none.
std::vector<ChannelLabel> choose_columns(const TableLayout& layout, const std::optional<Clock>& clock,
                                         bool keeps_all, RowPlan& plan, const ReadOptions& options) {
  std::vector<ChannelLabel> labels;
  std::vector<std::string> left_out;
  for (std::size_t index = 0; index < layout.columns.size(); ++index) {
    const TableColumn& column = layout.columns[index];
    if (clock && index == clock->column) continue;
    const bool is_last_chance = labels.empty() && index + 1 == layout.width;
    std::string reason;
    if (column.holds == Holds::nothing) {
      // Instruments name columns for remarks and settings that they leave empty.
      if (column.heading.empty() || index < layout.margin || index >= layout.width) continue;
      reason = "empty";
    } else if (column.holds == Holds::words) {
      if (layout.has_settings_beside && column.heading.empty()) continue;
      reason = "not numbers";
      if (const std::string_view cell = layout.rows.front().cell(index);
          cell.substr(0, 2).find_first_of("0123456789") != std::string_view::npos) {
        Listener(options).warn("left out " + column.title() + ", as '" + std::string(cell.substr(0, 40)) +
                               "' is not a plain number");
        continue;
      }
    } else if (column.holds == Holds::stamps || (!keeps_all && !is_last_chance && is_clock(layout, index))) {
      reason = clock ? "a further clock" : "a clock";
    } else if (index < layout.margin ||
               (!keeps_all && !is_last_chance && is_row_numbers(layout, index, clock))) {
      reason = "row numbers";
    } else {
      plan.roles[index] = Role::value;
      labels.push_back({labels.size(), column.label.name, column.label.unit});
      continue;
    }
    left_out.push_back(column.title() + " (" + reason + ")");
  }
  if (labels.empty())
    throw Error(ErrorKind::input, "has no column of numbers beside its time; give a table with values");
  if (!left_out.empty()) Listener(options).note("left out " + joined(left_out, ", "));
  return labels;
}

Message about_clock(const TableColumn& column, const std::string& sentence) {
  const bool is_plain_name =
      !column.label.name.empty() && std::ranges::all_of(column.label.name, [](unsigned char c) {
        return std::isalpha(c) != 0 || c == '_';
      });
  return {codes::doubtful_time,
          column.title() + sentence,
          {{"column", is_plain_name ? column.label.name : std::to_string(column.label.number)}}};
}

}  // namespace

std::unique_ptr<AudioReader> stream_table(OpenedTable& table, std::optional<Clock> clock,
                                          const ReadOptions& options) {
  const TableLayout& layout = table.layout;
  const bool resamples = options.resample >= Resampling::cubic && clock;
  const bool overruled = options.rate > 0 && !resamples;
  // Given a rate, release 1.0 took every column of a table of numbers for a channel, but for a plain time.
  const bool is_timeless = overruled && layout.is_plain && !options.time && !(clock && clock->is_plain_time);
  if (is_timeless && clock) {
    Listener(options).note(about_clock(layout.columns[clock->column],
                                       " looks like a time, but with a rate given it counts as a channel"));
    clock.reset();
  }
  if (is_timeless && layout.header_line == 0 && layout.width - layout.margin > 1)
    Listener(options).note("its columns are taken as channels");
  if (!overruled && clock && clock->unit_is_doubtful)
    Listener(options).note(
        about_clock(layout.columns[clock->column], " has no unit, and is taken as seconds"));

  RowPlan plan = checking_plan(layout, overruled ? std::nullopt : clock);
  if (std::ranges::count(plan.roles, Role::checked) == 0)
    throw Error(ErrorKind::input, "has no column of numbers beside its time; give a table with values");
  const Timing timing =
      time_rows(table, plan, overruled ? options.rate : layout.preamble.rate.value_or(0), options);
  const bool keeps_all =
      overruled ? layout.is_plain && !options.time
                : clock && clock->is_plain_time && clock->has_plain_unit && timing.is_nearly_even;
  std::vector<ChannelLabel> labels = choose_columns(layout, clock, keeps_all, plan, options);
  if (plan.clock && !timing.grid) {
    plan.roles[plan.clock->column] = Role::ignored;
    plan.clock.reset();
  }
  return std::make_unique<TableReader>(table, std::move(plan), timing, std::move(labels), Listener(options));
}

}  // namespace phasor::io
