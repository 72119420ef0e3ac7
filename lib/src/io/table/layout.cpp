#include "io/table/layout.hpp"

#include <algorithm>

#include "io/table/headings.hpp"
#include "phasor/io/table.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// In a column of words or of empty cells, up to one row in this many may hold a number.
constexpr std::size_t rows_per_stray_number = 10;
/// Under the names may stand their units, and then a row with no first cell that says how each was averaged.
constexpr std::size_t most_subheadings = 2;

struct Header {
  Cells names;
  Cells units;
  std::size_t line = 0;
};

/// Where blanks part the cells, "time (s)" is still one heading.
Cells heading_cells(const HeadRow& row, char delimiter) {
  const auto is_bracketed = [](std::string_view text) {
    return text.starts_with('(') || text.starts_with('[');
  };
  Cells cells;
  for (const std::string_view cell : row.cells) {
    if (delimiter == ' ' && is_bracketed(cell) && !cells.empty() && !is_bracketed(cells.back())) {
      cells.back() = {cells.back().data(), cell.data() + cell.size()};
    } else {
      cells.push_back(cell);
    }
  }
  return cells;
}

/// Whether `cells` give the units of the columns that `names` names.
bool are_units(const Cells& cells, const Cells& names, std::size_t width) {
  std::size_t filled = 0;
  std::size_t units = 0;
  for (std::size_t i = 0; i < std::min(cells.size(), width); ++i) {
    const auto names_time = [i](const Cells& row) {
      return i < row.size() && clock_name({i, label_of_heading(row[i]).name}) != ClockName::none;
    };
    const std::string unit = known_unit(cells[i]);
    if (names_time(cells) && !names_time(names)) return false;
    // Campbell's loggers give a time stamp the unit "TS".
    if (names_time(names) && (seconds_in(unit) || cells[i] == "TS")) return true;
    filled += cells[i].empty() ? 0 : 1;
    units += unit.empty() ? 0 : 1;
  }
  return 2 * units > filled || (2 * units == filled && units > 1);
}

bool is_setting_row(const HeadRow& row) {
  const bool has_value = has_digit(row.text) && (row.values() > 0 || row.is_comment);
  return (has_time_key(row) && has_value && row.values() + 2 >= row.cells.size()) ||
         std::ranges::count(row.types, CellType::stamp) > 0;
}

/// The header is the nearest row above the data that has a cell for each column, or the row above that if the
/// nearest gives the units.
Header find_header(const HeadRows& rows, std::size_t width, char delimiter) {
  std::vector<const HeadRow*> upward;
  for (auto row = rows.above.rbegin(); row != rows.above.rend(); ++row) {
    const bool is_ruled_line = consists_of(row->text, "-=_*#|+,;\t ");
    if (!is_ruled_line) upward.push_back(&*row);
  }
  for (std::size_t i = 0; width > 1 && i < most_subheadings && i + 1 < upward.size(); ++i) {
    const HeadRow& lower = *upward[i];
    const HeadRow& upper = *upward[i + 1];
    const Cells names = heading_cells(upper, delimiter);
    const bool fits = names.size() == width || (names.size() > width && names.size() == lower.cells.size());
    if (fits && upper.line + 1 == lower.line && !is_setting_row(upper) &&
        are_units(lower.cells, names, width))
      return {names, lower.cells, upper.line};
    if (lower.margin() == 0) break;
  }

  const HeadRow& model = rows.data[rows.model];
  for (const HeadRow* row : upward) {
    Cells names = heading_cells(*row, delimiter);
    const bool is_nearest = row == upward[0] && !row->is_comment && delimiter != ' ' && row->values() == 0;
    // R leaves out the heading of its row names.
    if (is_nearest && names.size() + 1 == width && width > 2 && rows.data[0].text.starts_with("\"1\""))
      names.insert(names.begin(), "");
    const bool fits =
        names.size() == width || names.size() == model.cells.size() || (is_nearest && names.size() > width);
    if (fits && !is_setting_row(*row)) return {names, {}, row->line};
  }
  return {};
}

CellType type_of_column(const HeadRows& rows, std::size_t column) {
  if (const CellType type = rows.data[rows.model].type(column); is_value(type)) return type;
  const auto count = [&](CellType type) -> std::size_t {
    return std::ranges::count(rows.data, type, [&](const HeadRow& row) { return row.type(column); });
  };
  // The other rows then have a bad cell, which the parser will report.
  if (!rows.has_settings_beside && count(CellType::number) * rows_per_stray_number > rows.data.size())
    return CellType::number;
  return count(CellType::empty) == rows.data.size() ? CellType::empty : CellType::words;
}

std::vector<TableColumn> find_columns(const HeadRows& rows) {
  const std::size_t usual = rows.data[rows.has_settings_beside ? 0 : rows.model].cells.size();
  std::size_t widest = 0;
  for (const HeadRow& row : rows.data) widest = std::max(widest, row.cells.size());
  std::vector<TableColumn> columns;
  for (std::size_t column = 0; column < widest; ++column) {
    // Words beyond the usual cells are remarks, but numbers make a row too long.
    const auto has_number = [&](const HeadRow& row) { return row.type(column) == CellType::number; };
    if (column >= usual && std::ranges::any_of(rows.data, has_number)) break;
    columns.push_back({{column}, type_of_column(rows, column)});
  }
  return columns;
}

/// A byte that is not UTF-8 is taken as Latin-1, in which older programs write "µ", "°" and "ü".
std::string in_utf8(std::string_view text) {
  std::string converted;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text[0]);
    const char32_t character = pop_character(text);
    append_character(converted, character == U'\uFFFD' ? byte : character);
  }
  return converted;
}

void name_columns(std::vector<TableColumn>& columns, const Header& header) {
  columns.resize(std::max(columns.size(), header.names.size()));
  for (std::size_t i = 0; i < header.names.size(); ++i) {
    TableColumn& column = columns[i];
    column.heading = in_utf8(header.names[i]);
    column.unit_cell = in_utf8(i < header.units.size() ? header.units[i] : "");
    column.label = label_of_heading(column.heading);
    column.label.number = i;
    if (std::string unit = known_unit(column.unit_cell); !unit.empty()) column.label.unit = std::move(unit);
  }
}

/// The rows above the data, and the settings that stand beside its first rows.
std::vector<HeadRow> take_settings(HeadRows& rows) {
  std::vector<HeadRow> settings = std::exchange(rows.above, {});
  if (rows.has_settings_beside) {
    std::ranges::copy_if(rows.data, std::back_inserter(settings), [](const HeadRow& row) {
      return std::ranges::count(row.types, CellType::words) > 0;
    });
  }
  return settings;
}

}  // namespace

std::string TableColumn::title() const {
  return heading.empty() ? "column " + std::to_string(label.number + 1) : excerpt(heading);
}

std::string TableColumn::handle() const {
  const bool is_word =
      !label.name.empty() && std::ranges::all_of(label.name, [](char c) { return is_letter(c) || c == '_'; });
  return is_word ? label.name : std::to_string(label.number);
}

TableLayout find_layout(const TextFile& file, const ReadOptions& options) {
  TableLayout layout;
  layout.dialect = detect_delimiter(file.head(), options);
  const char delimiter = layout.dialect.delimiter;
  layout.head = read_head_rows(file.head(), delimiter, Listener(options));
  std::vector<TableColumn>& columns = layout.columns;
  columns = find_columns(layout.head);
  std::vector<bool> numeric;
  for (const TableColumn& column : columns) {
    numeric.push_back(column.type == CellType::number);
    if (is_value(column.type)) layout.width = column.label.number + 1;
  }
  const HeadRow& first = layout.rows().front();
  // Only a row that is damaged all through can be the model and have no value.
  if (layout.width == 0) fail_at_cell(first.line, first.margin(), first.cell(first.margin()));
  if (layout.dialect.decimal_mark == 0)
    layout.dialect.decimal_mark = find_decimal_mark(file, first.line, delimiter, numeric);

  while (columns[layout.margin].type == CellType::empty) ++layout.margin;
  layout.is_numeric = std::count(numeric.begin(), numeric.end(), true) ==
                      static_cast<std::ptrdiff_t>(columns.size() - layout.margin);
  const Header header = find_header(layout.head, layout.width, delimiter);
  layout.header_line = header.line;
  layout.header_is_wider = header.names.size() > columns.size();
  name_columns(columns, header);
  layout.has_index = layout.margin == 0 && layout.width > 1 && header.line > 0 &&
                     columns[0].heading.empty() && !columns[1].heading.empty() &&
                     (first.cells[0] == "0" || first.cells[0] == "1");
  if (layout.has_index) layout.margin = 1;
  layout.preamble = read_preamble(take_settings(layout.head), layout.dialect);
  return layout;
}

}  // namespace phasor::io
