#include "io/table/head_rows.hpp"

#include <algorithm>
#include <span>

#include "io/table/headings.hpp"
#include "io/table/preamble.hpp"
#include "io/text/numbers.hpp"
#include "io/text/stamps.hpp"
#include "phasor/io.hpp"
#include "phasor/text.hpp"

// The head of a table ends in a long run of data, which shows what a typical row is like. The data starts at
// the first row that is like that, or that is all numbers. Rows just above it join it if they are damaged
// data, so that the parser reports them, or data with settings beside it. All the rest is preamble.
namespace phasor::io {
namespace {

/// A run of rows with values that is longer than any preamble, and enough to tell what a column holds.
constexpr std::size_t enough_head_rows = 400;
/// Of a very wide table, fewer rows will do.
constexpr std::size_t enough_head_cells = 20000;
/// The typical row is the commonest among this many at the end of the head.
constexpr std::size_t sampled_last_rows = 9;

using Rows = std::span<const HeadRow>;

CellType type_of_cell(std::string_view cell) {
  if (cell.empty()) return CellType::empty;
  return is_number(cell) ? CellType::number : is_stamp(cell) ? CellType::stamp : CellType::words;
}

void split_head(std::string_view head, char delimiter, std::vector<HeadRow>& rows,
                std::vector<HeadRow>& comments) {
  LineReader lines(head);
  std::size_t run = 0;
  std::size_t cells = 0;
  for (std::string_view line; run < enough_head_rows &&
                              (run < sampled_last_rows || cells < enough_head_cells) && lines.next(line);) {
    HeadRow row{lines.number(), line, is_comment(line, delimiter)};
    split_cells(row.is_comment ? trimmed(line).substr(1) : line, delimiter, row.cells);
    if (row.cells.empty()) continue;
    for (const std::string_view cell : row.cells) row.types.push_back(type_of_cell(cell));
    if (!row.is_comment) {
      run = row.values() > 0 ? run + 1 : 0;
      cells += row.cells.size();
    }
    (row.is_comment ? comments : rows).push_back(std::move(row));
  }
}

/// Whether two rows have their values in the same columns. Words may come and go, except in the first cell,
/// where they name a setting.
bool are_alike(const HeadRow& a, const HeadRow& b) {
  for (std::size_t column = 1; column < std::max(a.types.size(), b.types.size()); ++column) {
    if (a.type(column) != b.type(column) && (is_value(a.type(column)) || is_value(b.type(column))))
      return false;
  }
  return a.type(0) == b.type(0);
}

std::size_t count_alike(Rows rows, const HeadRow& row) {
  return std::ranges::count_if(rows, [&](const HeadRow& other) { return are_alike(row, other); });
}

std::size_t find_typical_row(Rows rows) {
  std::vector<std::size_t> sample;
  for (std::size_t i = rows.size(); i-- > 0 && sample.size() < sampled_last_rows;) {
    if (rows[i].values() > 0) {
      sample.push_back(i);
    } else if (!sample.empty() && rows[sample.back()].is_all_numbers()) {
      break;  // Nothing above a header is data.
    }
  }
  if (sample.empty())
    throw Error(ErrorKind::input, codes::maybe_text_array, "is text with no rows of numbers");
  return std::ranges::max(sample, {}, [&](std::size_t i) {
    const auto is_alike = [&](std::size_t other) { return are_alike(rows[i], rows[other]); };
    return std::pair(std::ranges::count_if(sample, is_alike), rows[i].values());
  });
}

/// A header whose columns have numbers for names. It starts with the name of a time, or with an empty corner
/// above an index from 0, as pandas writes it.
bool is_header_of_numbers(const HeadRow& row, const HeadRow& next) {
  if (row.cells.size() != next.cells.size()) return false;
  return row.cells[0].empty() ? next.cells[0] == "0"
                              : clock_name(label_of_heading(row.cells[0])) != ClockName::none;
}

/// A lone row of numbers with words below it is a setting, unless it is just like the data and nothing else
/// speaks against it. Then the words are a damaged row.
bool is_row_of_settings(Rows rows, std::size_t index, std::size_t typical) {
  const auto is_words = [&](std::size_t i) {
    return i < typical && rows[i].values() == 0 && !marks_missing_value(rows[i].cells[0]);
  };
  return is_words(index + 1) && (is_words(index + 2) || !are_alike(rows[index], rows[typical]) ||
                                 (index > 0 && has_time_key(rows[index - 1])));
}

std::size_t find_first_sound_row(Rows rows, std::size_t typical, const Listener& listener) {
  for (std::size_t i = 0; i < typical; ++i) {
    const HeadRow& row = rows[i];
    const bool looks_like_data = row.is_all_numbers() || are_alike(row, rows[typical]);
    if (!looks_like_data || has_time_key(row) || is_header_of_numbers(row, rows[i + 1])) continue;
    if (!is_row_of_settings(rows, i, typical)) return i;
    listener.note("took line " + std::to_string(row.line) + " for settings, as a header follows it");
  }
  return typical;
}

/// The values of `typical` that `row` has too.
std::size_t shared_values(const HeadRow& row, const HeadRow& typical) {
  std::size_t count = 0;
  for (std::size_t column = 0; column < typical.types.size(); ++column)
    count += is_value(typical.type(column)) && row.type(column) == typical.type(column) ? 1 : 0;
  return count;
}

/// Whether a row has all of a typical row's values, whatever stands beside them. A setting on the left takes
/// two columns.
bool has_all_values(const HeadRow& row, const HeadRow& typical) {
  return shared_values(row, typical) == typical.values() &&
         (is_value(typical.type(0)) || typical.margin() >= 2);
}

bool has_words_beside(const HeadRow& row, const HeadRow& typical) {
  for (std::size_t column = 0; column < row.types.size(); ++column) {
    if (row.type(column) == CellType::words && typical.type(column) == CellType::empty) return true;
  }
  return false;
}

/// Whether a row just above the sound data is data too, with a bad cell. It must not pass for a title.
bool is_damaged_row(Rows rows, std::size_t index, const HeadRow& typical, char delimiter) {
  const HeadRow& row = rows[index];
  if (row.cells.size() != typical.cells.size() || has_time_key(row) ||
      is_header_of_numbers(row, rows[index + 1]))
    return false;
  const auto resembles_number = [](std::string_view cell) {
    return marks_missing_value(cell) || (has_digit(cell) && consists_of(cell, "0123456789.,+-eE"));
  };
  if (!row.is_all_numbers() && std::ranges::all_of(row.cells, resembles_number)) return true;
  if (row.values() == row.cells.size() || 2 * shared_values(row, typical) < typical.values()) return false;
  if (row.type(0) != CellType::words || !is_letter(row.cells[0][0])) return true;

  // A word and then numbers, such as "gain,20", is a setting, unless it stands where only data would.
  if (typical.type(0) == CellType::empty) return false;
  if (index == 0) return row.cells.size() > 2;
  const HeadRow& above = rows[index - 1];
  return delimiter != ' ' && above.values() == 0 && above.cells.size() == row.cells.size() &&
         !has_time_key(above);
}

[[noreturn]] void fail_at_row(const HeadRow& row, Code code = {}) {
  std::size_t column = row.margin();
  while (column + 1 < row.cells.size() && is_value(row.type(column))) ++column;
  fail_at_cell(row.line, column, row.cells[column], code);
}

/// Words of two or more hex digits, not all of which are decimal. Blanks may part them within a cell.
bool is_hex_row(const HeadRow& row) {
  const auto is_hex_cell = [](std::string_view cell) {
    return std::ranges::all_of(split(cell, ' '), [](std::string_view word) {
      return word.empty() || (word.size() > 1 && is_hex_word(word));
    });
  };
  return !row.is_all_numbers() && std::ranges::all_of(row.cells, is_hex_cell);
}

/// "ADC" is a fine name for a column, unless the numbers below it are padded with zeros to its width.
bool is_hex_value_above(const HeadRow& row, Rows data) {
  const std::size_t column = row.margin();
  const std::string_view cell = row.cells[column];
  const auto is_as_long = [&](const HeadRow& below) { return below.cell(column).size() == cell.size(); };
  const auto is_padded = [&](const HeadRow& below) { return below.cell(column).starts_with('0'); };
  return is_hex_row(row) &&
         (lowercase(cell).starts_with("0x") || (std::ranges::all_of(data, is_as_long) &&
                                                (is_digit(cell[0]) || std::ranges::any_of(data, is_padded))));
}

/// A line with each of its numbers reduced to a 0.
std::string wording_of(std::string_view text) {
  std::string wording;
  for (const char c : trimmed(text)) {
    const bool numeric = is_digit(c) || has_char(".-+", c);
    if (!numeric || !wording.ends_with('0')) wording += numeric ? '0' : c;
  }
  return wording;
}

/// The lines that are skipped must not be data in another form, such as "12mV" or hex. This throws where they
/// surely are, and tells of a doubt.
void check_titles(Rows titles, Rows data, const Listener& listener) {
  if (titles.empty()) return;
  const HeadRow& last = titles.back();
  if (is_hex_value_above(last, data)) fail_at_row(last, codes::maybe_text_array);

  // Titles differ from each other, and rows of data do not.
  const std::string wording = wording_of(last.text);
  std::size_t alike = 1;
  while (alike < titles.size() && wording_of(titles[titles.size() - 1 - alike].text) == wording) ++alike;
  const HeadRow& top = titles[titles.size() - alike];
  const bool starts_as_number = has_digit(last.text) && wording.find('0') < 2;
  if (alike > 1 && starts_as_number) fail_at_row(top);
  if (alike > 2 && has_digit(last.text)) {
    return listener.warn({codes::maybe_text_array, "skipped lines " + std::to_string(top.line) + " to " +
                                                       std::to_string(last.line) +
                                                       " as titles, though they look like data"});
  }
  const bool fits = last.cells.size() == data[0].cells.size();
  const bool is_setting = (last.cells.size() == 2 && last.type(0) == CellType::words) || has_time_key(last);
  const bool holds_value = last.values() > 0 && last.margin() == 0 && data[0].margin() == 0 && !is_setting;
  const bool could_be_hex = is_hex_row(last) && last.cell(0).size() == data[0].cell(0).size();
  if (starts_as_number || (fits && (holds_value || could_be_hex)))
    listener.note("took line " + std::to_string(last.line) + " for a heading, though it could hold a number");
}

}  // namespace

std::size_t HeadRow::values() const { return std::ranges::count_if(types, is_value); }

std::size_t HeadRow::margin() const {
  return std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin();
}

bool HeadRow::is_all_numbers() const {
  return static_cast<std::size_t>(std::ranges::count(types, CellType::number)) + margin() == cells.size();
}

HeadRows read_head_rows(std::string_view head, char delimiter, const Listener& listener) {
  std::vector<HeadRow> rows;
  HeadRows result;
  split_head(head, delimiter, rows, result.above);
  // One row of hex can be a header such as "A0,A1".
  if (std::ranges::count_if(rows, is_hex_row) > 1)
    fail_at_row(*std::ranges::find_if(rows, is_hex_row), codes::maybe_text_array);

  const std::size_t typical = find_typical_row(rows);
  const std::size_t first_sound = find_first_sound_row(rows, typical, listener);
  std::size_t first = first_sound;
  while (first > 0 && has_all_values(rows[first - 1], rows[typical])) --first;
  result.has_settings_beside = first < first_sound && has_words_beside(rows[first], rows[typical]);
  while (first > 0 && is_damaged_row(rows, first - 1, rows[typical], delimiter)) --first;

  const Rows data = Rows(rows).subspan(first);
  check_titles(Rows(rows).first(first), data, listener);
  // Where rows disagree, the commoner sort is taken to be right, and of equals the first.
  if (result.has_settings_beside || count_alike(data, rows[typical]) > count_alike(data, data[0]))
    result.model =
        std::ranges::find_if(data, [&](const HeadRow& row) { return are_alike(row, rows[typical]); }) -
        data.begin();

  std::erase_if(result.above, [&](const HeadRow& comment) { return comment.line > data[0].line; });
  for (std::size_t i = 0; i < rows.size(); ++i)
    (i < first ? result.above : result.data).push_back(std::move(rows[i]));
  std::ranges::sort(result.above, {}, &HeadRow::line);
  return result;
}

}  // namespace phasor::io
