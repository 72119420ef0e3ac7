#include <algorithm>

#include "io/table/head_rows.hpp"
#include "io/table/headings.hpp"
#include "io/table/preamble.hpp"
#include "io/text/text_cells.hpp"
#include "phasor/io.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

bool has_hex_prefix(std::string_view cell) { return cell.starts_with("0x") || cell.starts_with("0X"); }

bool could_be_hex(std::string_view cell) {
  if (has_hex_prefix(cell)) cell.remove_prefix(2);
  return cell.size() > 1 && cell.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

/// Words of hex digits, not all of which are decimal. They may be parted by blanks within a cell.
bool is_hex_row(const HeadRow& row) {
  const auto is_hex_cell = [](std::string_view cell) {
    return std::ranges::all_of(split(cell, ' '),
                               [](std::string_view word) { return word.empty() || could_be_hex(word); });
  };
  return !row.is_comment && !row.is_all_numbers() && std::ranges::all_of(row.cells, is_hex_cell);
}

/// "ADC" is a fine name, unless the numbers below it are padded with zeros to its width.
bool is_hex_like_data(const HeadRow& row, const std::vector<HeadRow>& data) {
  const std::size_t column = row.margin();
  const std::string_view cell = row.cells[column];
  const auto is_as_long = [&](const HeadRow& below) { return below.cell(column).size() == cell.size(); };
  const auto is_padded = [&](const HeadRow& below) { return below.cell(column).starts_with('0'); };
  return is_hex_row(row) &&
         (has_hex_prefix(cell) || (std::ranges::all_of(data, is_as_long) &&
                                   (is_digit(cell[0]) || std::ranges::any_of(data, is_padded))));
}

/// A line with each run of digits reduced to one mark.
std::string wording_of(std::string_view text) {
  std::string wording;
  for (const char c : trimmed(text)) {
    const bool numeric = is_digit(c) || c == '.' || c == '-' || c == '+';
    if (!numeric || !wording.ends_with('0')) wording += numeric ? '0' : c;
  }
  return wording;
}

/// A first row with a bad cell must not pass for a title.
void reject_damaged_rows(const HeadRows& rows, char delimiter) {
  const HeadRow& first = rows.data.front();
  const HeadRow* damaged = nullptr;
  bool after_header = false;
  for (const HeadRow& row : rows.above) {
    // The values of settings stand beside their keys, or below them.
    const bool is_below_keys = &row != rows.above.data() && (&row - 1)->values() == 0 &&
                               has_time_key(*(&row - 1)) && row.at(0) == Holds::words;
    if (row.is_comment || has_time_key(row) || is_below_keys) continue;
    const std::size_t values = row.values();
    const std::string_view lead = row.cells[row.margin()];
    const bool fits = row.cells.size() == first.cells.size();
    const bool numbered_header =
        (row.cells[0].empty() && first.cells[0] == "0" && values + 1 == first.cells.size()) ||
        clock_name(label_of_heading(row.cells[0])) != ClockName::none;
    // "Run 7" and "gain,20" are titles, unless a header came before them; "12,oops" is not.
    const bool label_and_value = !after_header && row.cells.size() == 2 && row.at(0) == Holds::words &&
                                 std::isalpha(static_cast<unsigned char>(lead[0])) != 0;
    const bool missing = std::ranges::all_of(
        row.cells, [](std::string_view cell) { return marks_missing_value(cell) || is_number(cell); });
    const bool garbled = first.values() == 1 && row.cells.size() == row.margin() + 1 &&
                         row.at(row.margin()) != Holds::stamps &&
                         lead.find_first_not_of("0123456789.,+-eE") == std::string_view::npos &&
                         std::ranges::any_of(lead, is_digit);
    const bool half_values = 2 * values >= first.values() && !label_and_value && values < row.cells.size();
    if (fits && !numbered_header && (missing || garbled || half_values)) {
      if (damaged == nullptr) damaged = &row;
    } else if (values == 0) {
      damaged = nullptr;
      after_header = fits && delimiter != ' ';
    }
  }
  if (damaged == nullptr) return;
  for (std::size_t column = 0; column < first.cells.size(); ++column) {
    if (is_value(first.at(column)) && damaged->at(column) != first.at(column))
      fail_at_cell(damaged->line, column, damaged->cell(column));
  }
  fail_at_row(*damaged, first.margin());
}

}  // namespace

void reject_hex_rows(std::span<const HeadRow> rows) {
  // One such row can be a header such as "A0,A1".
  const auto first = std::ranges::find_if(rows, is_hex_row);
  if (std::ranges::count_if(rows, is_hex_row) > 1)
    fail_at_row(*first, first->margin(), codes::maybe_text_array);
}

void check_skipped_rows(const HeadRows& rows, char delimiter, const Notify& notify, const Notify& warn) {
  reject_damaged_rows(rows, delimiter);
  std::vector<const HeadRow*> skipped;
  for (const HeadRow& row : rows.above) {
    if (!row.is_comment) skipped.push_back(&row);
  }
  if (skipped.empty()) return;
  const HeadRow& last = *skipped.back();
  if (is_hex_like_data(last, rows.data)) fail_at_row(last, last.margin(), codes::maybe_text_array);

  // Titles differ from each other, and rows of data do not.
  const std::string wording = wording_of(last.text);
  std::size_t alike = 1;
  while (alike < skipped.size() && wording_of(skipped[skipped.size() - 1 - alike]->text) == wording) ++alike;
  const HeadRow& top = *skipped[skipped.size() - alike];
  const bool has_digits = std::ranges::any_of(last.text, is_digit);
  const bool starts_as_number = has_digits && wording.find('0') < 2;
  if (alike > 1 && starts_as_number) fail_at_row(top, top.margin());
  if (alike > 2 && has_digits) {
    return warn({codes::maybe_text_array, "skipped lines " + std::to_string(top.line) + " to " +
                                              std::to_string(last.line) +
                                              " as titles, though they look like data"});
  }
  const bool fits = last.cells.size() == rows.data.front().cells.size();
  const bool is_name_and_value = last.cells.size() == 2 && last.at(0) == Holds::words;
  const bool could_be_value = is_hex_row(last) && last.cell(0).size() == rows.data.front().cell(0).size();
  const bool holds_value =
      last.values() > 0 && !last.cells[0].empty() && !is_name_and_value && !has_time_key(last);
  if (starts_as_number || (fits && (holds_value || could_be_value)))
    notify("took line " + std::to_string(last.line) + " for a heading, though it could hold a number");
}

}  // namespace phasor::io
