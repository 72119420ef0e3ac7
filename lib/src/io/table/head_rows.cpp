#include "io/table/head_rows.hpp"

#include <algorithm>

#include "io/table/preamble.hpp"
#include "io/table/stamps.hpp"
#include "io/text/text_cells.hpp"
#include "io/text/text_dialect.hpp"
#include "phasor/io.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// A run of rows with values that is longer than any preamble, and enough to tell a column's nature.
constexpr std::size_t enough_head_rows = 400;
/// Of a very wide table, fewer rows will do.
constexpr std::size_t enough_head_cells = 20000;
/// The last rows of the head vote on what a row of data looks like.
constexpr std::size_t voting_rows = 9;

Holds nature_of(std::string_view cell) {
  if (cell.empty()) return Holds::nothing;
  return is_number(cell) ? Holds::numbers : is_stamp(cell) ? Holds::stamps : Holds::words;
}

std::vector<HeadRow> split_head(std::string_view head, char delimiter) {
  std::vector<HeadRow> rows;
  LineReader lines(head);
  std::size_t run = 0;
  std::size_t cells = 0;
  for (std::string_view line;
       run < enough_head_rows && (run < voting_rows || cells < enough_head_cells) && lines.next(line);) {
    HeadRow row{.line = lines.number(),
                .text = line,
                .cells = {},
                .holds = {},
                .is_comment = is_comment(line, delimiter)};
    split_cells(row.is_comment ? trimmed(line).substr(1) : line, delimiter, row.cells);
    if (row.cells.empty()) continue;
    for (const std::string_view cell : row.cells) row.holds.push_back(nature_of(cell));
    if (!row.is_comment) {
      run = row.values() > 0 ? run + 1 : 0;
      cells += row.cells.size();
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

/// Which cells are values. Words come and go, except in the first cell, where they mark a setting.
std::vector<Holds> pattern_of(const HeadRow& row) {
  std::vector<Holds> pattern = row.holds;
  std::replace(pattern.begin() + 1, pattern.end(), Holds::words, Holds::nothing);
  while (!pattern.empty() && !is_value(pattern.back())) pattern.pop_back();
  return pattern;
}

const HeadRow* typical_row(const std::vector<HeadRow>& rows) {
  std::vector<const HeadRow*> voters;
  for (auto row = rows.rbegin(); row != rows.rend() && voters.size() < voting_rows; ++row) {
    if (!row->is_comment && row->values() > 0) voters.push_back(&*row);
    // Nothing above a header is data.
    if (!row->is_comment && row->values() == 0 && !voters.empty() && voters.back()->is_all_numbers()) break;
  }
  const auto standing = [&](const HeadRow* row) {
    return std::pair(
        std::ranges::count(voters, pattern_of(*row), [](const HeadRow* other) { return pattern_of(*other); }),
        row->values());
  };
  return voters.empty() ? nullptr : std::ranges::max(voters, {}, standing);
}

/// The header that pandas gives an unnamed table: an empty corner, then 0, 1, 2.
bool is_index_header(const HeadRow& row, const HeadRow& next) {
  for (std::size_t i = 1; i < row.cells.size(); ++i) {
    if (row.cells[i] != std::to_string(i - 1)) return false;
  }
  return row.cells[0].empty() && next.cells.size() == row.cells.size() && next.cells[0] == "0";
}

/// A lone row of numbers above the header, such as the values under a row of settings' names.
bool is_row_of_settings(const std::vector<HeadRow>& rows, std::size_t index, const HeadRow& typical) {
  const HeadRow& next = rows[index + 1];
  if (next.is_comment || next.values() > 0 || next.line > typical.line ||
      next.cells.size() != typical.cells.size())
    return false;
  return pattern_of(rows[index]) != pattern_of(typical) || (index > 0 && has_time_key(rows[index - 1]));
}

std::size_t first_plain_row(const std::vector<HeadRow>& rows, const HeadRow& typical, const Notify& notify) {
  const std::vector<Holds> pattern = pattern_of(typical);
  for (std::size_t i = 0; &rows[i] != &typical; ++i) {
    const HeadRow& row = rows[i];
    if (row.is_comment || has_time_key(row) || !(row.is_all_numbers() || pattern_of(row) == pattern))
      continue;
    if (is_index_header(row, rows[i + 1])) continue;
    if (!is_row_of_settings(rows, i, typical)) return i;
    notify("took line " + std::to_string(row.line) + " for settings, as a header follows it");
  }
  const std::size_t index = &typical - rows.data();
  return index + 1 < rows.size() && is_index_header(typical, rows[index + 1]) ? index + 1 : index;
}

/// Whether a row has a typical row's values, and other cells beside them. On the left, those take two
/// columns.
bool has_values_of(const HeadRow& row, const HeadRow& typical) {
  for (std::size_t column = 0; column < typical.holds.size(); ++column) {
    if (is_value(typical.at(column)) && row.at(column) != typical.at(column)) return false;
  }
  return !row.is_comment && (is_value(typical.at(0)) || typical.margin() >= 2);
}

/// Whether a row has words where a typical row has no cell.
bool has_settings_beside(const HeadRow& row, const HeadRow& typical) {
  for (std::size_t column = 0; column < row.holds.size(); ++column) {
    if (row.at(column) == Holds::words && typical.at(column) == Holds::nothing) return true;
  }
  return false;
}

}  // namespace

std::size_t HeadRow::values() const { return std::ranges::count_if(holds, is_value); }

std::size_t HeadRow::margin() const {
  return std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin();
}

bool HeadRow::is_all_numbers() const {
  return static_cast<std::size_t>(std::ranges::count(holds, Holds::numbers)) + margin() == cells.size();
}

HeadRows read_head_rows(std::string_view head, char delimiter, const Notify& notify, const Notify& warn) {
  std::vector<HeadRow> rows = split_head(head, delimiter);
  reject_hex_rows(rows);
  const HeadRow* typical = typical_row(rows);
  if (typical == nullptr)
    throw Error(ErrorKind::input, codes::maybe_text_array, "is text with no rows of numbers");
  const std::size_t plain = first_plain_row(rows, *typical, notify);
  std::size_t first = plain;
  while (first > 0 && has_values_of(rows[first - 1], *typical)) --first;
  const bool has_settings = first < plain && has_settings_beside(rows[first], *typical);

  const std::size_t typical_line = typical->line;
  HeadRows result;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i < first || !rows[i].is_comment)
      (i < first ? result.above : result.data).push_back(std::move(rows[i]));
  }
  if (has_settings)
    result.row_without_settings = &*std::ranges::lower_bound(result.data, typical_line, {}, &HeadRow::line);
  check_skipped_rows(result, delimiter, notify, warn);
  return result;
}

std::string place_of(std::size_t line, std::size_t column) {
  return "line " + std::to_string(line) + ", column " + std::to_string(column + 1);
}

void fail_at_cell(std::size_t line, std::size_t column, std::string_view cell, Code code) {
  const std::string fault =
      cell.empty() ? "the cell is empty" : "'" + std::string(cell.substr(0, 40)) + "' is not a number";
  const std::string remedy = cell.empty() ? "; fill it in, or remove the row or column"
                                          : "; correct it, or remove the row or column";
  throw Error(ErrorKind::input, code, place_of(line, column) + ": " + fault + (code == Code{} ? remedy : ""));
}

void fail_at_row(const HeadRow& row, std::size_t margin, Code code) {
  std::size_t column = std::min(margin, row.cells.size() - 1);
  while (column + 1 < row.cells.size() && is_value(row.at(column))) ++column;
  fail_at_cell(row.line, column, row.cells[column], code);
}

}  // namespace phasor::io
