#include "io/table/table_layout.hpp"

#include <algorithm>

#include "core/listener.hpp"
#include "io/table/headings.hpp"
#include "io/text/text_cells.hpp"
#include "phasor/io/table.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

using Cells = std::vector<std::string_view>;

/// In a column that starts without a value, up to one row in this many may hold one.
constexpr std::size_t rows_per_stray_value = 10;

struct Header {
  Cells names;
  Cells units;
  std::size_t line = 0;
};

/// Where blanks part the cells, "time (s)" is still one heading.
Cells heading_cells(const HeadRow& row, char delimiter) {
  Cells cells;
  for (const std::string_view cell : row.cells) {
    const auto is_bracketed = [](std::string_view text) {
      return text.starts_with('(') || text.starts_with('[');
    };
    if (delimiter == ' ' && is_bracketed(cell) && !cells.empty() && !is_bracketed(cells.back())) {
      cells.back() = {cells.back().begin(), cell.end()};
    } else {
      cells.push_back(cell);
    }
  }
  return cells;
}

bool are_units(const Cells& units, const Cells& names, std::size_t width) {
  std::size_t filled = 0;
  std::size_t known = 0;
  for (std::size_t i = 0; i < std::min(units.size(), width); ++i) {
    const auto is_timed = [i](const Cells& cells) {
      return i < cells.size() && clock_name({i, label_of_heading(cells[i]).name}) != ClockName::none;
    };
    const std::string unit = known_unit(units[i]);
    if (is_timed(units) && !is_timed(names)) return false;
    if (is_timed(names) && seconds_in(unit)) return true;
    filled += units[i].empty() ? 0 : 1;
    known += unit.empty() ? 0 : 1;
  }
  return 2 * known > filled || (2 * known == filled && known > 1);
}

Header find_header(const HeadRows& rows, std::size_t width, char delimiter) {
  std::vector<const HeadRow*> upward;
  for (auto row = rows.above.rbegin(); row != rows.above.rend(); ++row) {
    const bool is_rule = row->text.find_first_not_of("-=_*#|+,;\t ") == std::string_view::npos;
    if (!is_rule) upward.push_back(&*row);
  }
  const HeadRow& first = rows.data.front();
  const auto is_setting = [](const HeadRow& row) {
    return (has_time_key(row) && std::ranges::any_of(row.text, is_digit) &&
            row.values() + 2 >= row.cells.size() && (row.values() > 0 || row.is_comment)) ||
           std::ranges::count(row.holds, Holds::stamps) > 0;
  };
  // Some loggers put a further row, such as how each value was averaged, under the units.
  for (std::size_t i = 0; i < 2 && i + 1 < upward.size(); ++i) {
    if (i == 1 && !upward[0]->cell(first.margin()).empty()) break;
    const Cells names = heading_cells(*upward[i + 1], delimiter);
    const bool fits = names.size() >= width &&
                      (names.size() == width || names.size() == upward[i]->cells.size()) &&
                      !is_setting(*upward[i + 1]) && upward[i + 1]->line + 1 == upward[i]->line;
    if (fits && width > 1 && are_units(upward[i]->cells, names, width))
      return {names, upward[i]->cells, upward[i + 1]->line};
  }
  for (const HeadRow* row : upward) {
    Cells names = heading_cells(*row, delimiter);
    const bool is_nearest = row == upward[0] && !row->is_comment && delimiter != ' ' && row->values() == 0;
    // R leaves out the heading of its row names.
    if (is_nearest && names.size() + 1 == width && width > 2 && first.text.starts_with("\"1\""))
      names.insert(names.begin(), "");
    const bool fits =
        names.size() == width || names.size() == first.cells.size() || (is_nearest && names.size() > width);
    if (fits && !is_setting(*row)) return {names, {}, row->line};
  }
  return {};
}

Holds column_holds(const HeadRows& rows, std::size_t column) {
  const Holds model =
      (rows.row_without_settings != nullptr ? *rows.row_without_settings : rows.data.front()).at(column);
  if (is_value(model)) return model;
  const auto count = [&](Holds holds) -> std::size_t {
    return std::ranges::count(rows.data, holds, [&](const HeadRow& row) { return row.at(column); });
  };
  // The first row then has a bad cell, which the parser will report.
  if (rows.row_without_settings == nullptr && count(Holds::numbers) * rows_per_stray_value > rows.data.size())
    return Holds::numbers;
  return count(Holds::nothing) == rows.data.size() ? Holds::nothing : Holds::words;
}

std::vector<TableColumn> find_columns(const HeadRows& rows) {
  std::size_t widest = 0;
  for (const HeadRow& row : rows.data) widest = std::max(widest, row.cells.size());
  std::vector<TableColumn> columns;
  for (std::size_t column = 0; column < widest; ++column) {
    const Holds holds = column_holds(rows, column);
    // Numbers beyond the first row's make a row ragged.
    const auto has_number = [&](const HeadRow& row) { return row.at(column) == Holds::numbers; };
    if (column >= rows.data.front().cells.size() && std::ranges::any_of(rows.data, has_number)) break;
    columns.push_back({.label = {column}, .heading = {}, .unit_cell = {}, .holds = holds});
  }
  return columns;
}

void name_columns(std::vector<TableColumn>& columns, const Header& header) {
  columns.resize(std::max(columns.size(), header.names.size()));
  for (std::size_t i = 0; i < header.names.size(); ++i) {
    TableColumn& column = columns[i];
    column.heading = header.names[i];
    column.unit_cell = i < header.units.size() ? header.units[i] : "";
    column.label = label_of_heading(column.heading);
    column.label.number = i;
    if (std::string unit = known_unit(column.unit_cell); !unit.empty()) column.label.unit = std::move(unit);
  }
}

/// The rows above the data, and the settings that stand beside its first rows.
std::vector<HeadRow> settings_of(HeadRows& rows) {
  std::vector<HeadRow> settings = std::move(rows.above);
  if (rows.row_without_settings != nullptr)
    std::ranges::copy_if(rows.data, std::back_inserter(settings), has_time_key);
  return settings;
}

}  // namespace

std::string TableColumn::title() const {
  return heading.empty() ? "column " + std::to_string(label.number + 1)
                         : "'" + std::string(heading.substr(0, 40)) + "'";
}

TableLayout find_layout(const TextFile& file, const ReadOptions& options) {
  TableLayout layout;
  layout.dialect = detect_delimiter(file.head(), options);
  HeadRows rows = read_head_rows(
      file.head(), layout.dialect.delimiter, [l = Listener(options)](const Message& m) { l.note(m); },
      Listener(options));
  std::vector<TableColumn>& columns = layout.columns;
  columns = find_columns(rows);
  std::vector<bool> numeric;
  for (const TableColumn& column : columns) {
    numeric.push_back(column.holds == Holds::numbers);
    if (is_value(column.holds)) layout.width = column.label.number + 1;
  }
  const HeadRow& first = rows.data.front();
  if (layout.dialect.decimal_mark == 0)
    layout.dialect.decimal_mark = find_decimal_mark(file, first.line, layout.dialect.delimiter, numeric);

  while (columns[layout.margin].holds == Holds::nothing) ++layout.margin;
  layout.is_plain = std::count(numeric.begin(), numeric.end(), true) ==
                    static_cast<std::ptrdiff_t>(columns.size() - layout.margin);
  const Header header = find_header(rows, layout.width, layout.dialect.delimiter);
  layout.header_line = header.line;
  layout.header_is_wider = header.names.size() > columns.size();
  name_columns(columns, header);
  layout.has_index = layout.margin == 0 && layout.width > 1 && header.line > 0 &&
                     columns[0].heading.empty() && !columns[1].heading.empty() &&
                     (first.cells[0] == "0" || first.cells[0] == "1");
  if (layout.has_index) layout.margin = 1;
  layout.has_settings_beside = rows.row_without_settings != nullptr;
  layout.preamble = read_preamble(settings_of(rows), layout.dialect);
  layout.rows = std::move(rows.data);
  return layout;
}

}  // namespace phasor::io
