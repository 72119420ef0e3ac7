#include "io/table/row_parser.hpp"

#include <algorithm>
#include <cstring>

#include "io/text/quick_number.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// The end of a cell, or null if it has quotes that are not simply around it.
const char* end_of_cell(const char* text, char delimiter, bool quoted) {
  const char stop = quoted ? '"' : delimiter;
  const char other_stop = stop == ' ' ? '\t' : stop;
  while (*text != stop && *text != other_stop && *text != '\n' && *text != '\r' && *text != '"') ++text;
  return quoted || *text != '"' ? text : nullptr;
}

/// Whether the rest of a text is a few closing words, such as "End of data".
bool is_footer(std::string_view text, char delimiter) {
  constexpr std::size_t longest_footer = 1024;
  if (text.size() > longest_footer) return false;
  std::vector<std::string_view> cells;
  LineReader lines(text);
  for (std::string_view line; lines.next(line);) {
    split_cells(line, delimiter, cells);
    const auto is_data = [](std::string_view cell) {
      return !cell.empty() && (is_digit(cell[0]) || is_number(cell) || marks_missing_value(cell));
    };
    if (!is_comment(line, delimiter) && std::ranges::any_of(cells, is_data)) return false;
  }
  return true;
}

}  // namespace

RowParser::RowParser(const TableLayout& layout, RowPlan plan) : layout_(layout), plan_(std::move(plan)) {
  for (std::size_t column = 0; column < plan_.roles.size(); ++column) {
    const Role role = plan_.roles[column];
    width_ += role == Role::value ? 1 : 0;
    if (role <= Role::checked) filled_ = column + 1;
    if (role <= Role::time) kept_ = column + 1;
  }
}

const char* RowParser::parse_quickly(const char* text, Row row, bool skims) const {
  const char delimiter = layout_.dialect.delimiter;
  const char mark = layout_.dialect.decimal_mark;
  const char unquoted_mark = mark == delimiter ? '"' : mark;
  const char other_blank = delimiter == ' ' ? '\t' : ' ';
  const bool time_is_number = plan_.clock && !plan_.clock->has_stamps && plan_.clock->origin == 0;
  const Role* role = plan_.roles.data();
  const Role* const needed = role + (skims ? kept_ : filled_);
  const Role* const last = role + (skims ? kept_ : plan_.roles.size()) - 1;
  for (double unused = 0;; ++role) {
    while (*text == ' ' || *text == other_blank) ++text;
    const bool quoted = *text == '"';
    if (quoted) ++text;
    if (*role == Role::value) {
      text = quick_number(text, quoted ? mark : unquoted_mark, *row.values++);
    } else if (*role == Role::checked || (*role == Role::time && time_is_number)) {
      text = quick_number(text, quoted ? mark : unquoted_mark, *role == Role::time ? *row.time : unused);
    } else if (const char* const start = text;
               (text = end_of_cell(text, delimiter, quoted)) != nullptr && *role != Role::ignored) {
      const std::optional<double> time = *role == Role::time ? row.clock.read({start, text}) : std::nullopt;
      if (*role == Role::time ? !time : text != start) return nullptr;
      if (time) *row.time = *time;
    }
    if (text == nullptr || (quoted && *text++ != '"')) return nullptr;
    if (*text != delimiter && !(delimiter == ' ' && *text == '\t')) {
      while (*text == ' ') ++text;
      if (*text != delimiter) return role + 1 >= needed && (*text == '\n' || *text == '\r') ? text : nullptr;
    }
    if (role == last) return text;
    ++text;
  }
}

const char* RowParser::skip_line_end(const char* text) const {
  if (*text == '\n') return text + 1;
  while (*text == layout_.dialect.delimiter || *text == ' ') ++text;
  if (*text == '\r') return text[1] == '\n' ? text + 2 : text[1] == '\r' ? nullptr : text + 1;
  return *text == '\n' ? text + 1 : nullptr;
}

void RowParser::parse(std::string_view text, std::size_t lines_before, bool is_last, ParsedRows& rows,
                      std::size_t most) const {
  const char delimiter = layout_.dialect.delimiter;
  ClockReader clock(plan_.clock.value_or(Clock{}), layout_.dialect.decimal_mark);
  // A quote can hide a line end, and a lone carriage return can be one.
  const std::size_t first_return = plan_.skims ? text.find('\r') : 0;
  const bool jumps = plan_.skims && text.find('"') == std::string_view::npos &&
                     (first_return == std::string_view::npos || text[first_return + 1] == '\n');
  Cells cells;
  std::size_t count = 0;
  std::size_t lines = 0;
  rows.footer_lines = 0;
  for (const char *at = text.data(), *end = at + text.size(); at < end && count < most;) {
    if (count == rows.times.size()) {
      rows.times.resize({2 * count + 1 + 4096 / (width_ + 1)});
      rows.values.resize({rows.times.size(), width_});
    }
    const Row row{rows.values.data() + count * width_, &rows.times[count], clock};
    const char* next = may_start_comment(*at) ? nullptr : parse_quickly(at, row, jumps);
    if (next != nullptr)
      next = jumps ? static_cast<const char*>(std::memchr(next, '\n', end - next)) + 1 : skip_line_end(next);
    if (next != nullptr) {
      at = next;
      ++lines;
      ++count;
      continue;
    }
    const std::string_view rest{at, end};
    LineReader reader(rest);
    std::string_view line;
    reader.next(line);
    at = end - reader.rest().size();
    const std::size_t number = lines_before + lines + 1;
    lines += reader.taken();
    split_cells(line, delimiter, cells);
    if (cells.empty() || is_comment(line, delimiter)) continue;
    if (is_last && plan_.allows_footer && is_footer(rest, delimiter)) {
      ++rows.footer_lines;
      continue;
    }
    parse_cells(cells, number, row);
    ++count;
  }
  rows.count = count;
  rows.lines = lines;
}

void RowParser::parse_cells(const Cells& cells, std::size_t line, Row row) const {
  if (cells.size() > plan_.roles.size()) fail_ragged(cells.size(), line);
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const Role role = plan_.roles[column];
    const std::string_view cell = cells[column];
    if (role == Role::ignored) continue;
    const std::optional<double> value =
        role == Role::time ? row.clock.read(cell) : parse_number(cell, layout_.dialect.decimal_mark);
    if (role == Role::vacant) {
      if (!value && (cell.empty() || plan_.allows_footer)) continue;
      column < filled_ ? fail_at_cell(layout_.rows.front().line, column, "")
                       : fail_ragged(cells.size(), line);
    }
    if (!value && role == Role::time && !cell.empty()) {
      throw Error(ErrorKind::input, place_of(line, column) + ": '" + std::string(cell.substr(0, 40)) +
                                        "' is not a time; correct it, or remove the row");
    }
    if (!value) fail_at_cell(line, column, cell);
    if (role == Role::value) *row.values++ = *value;
    if (role == Role::time) *row.time = *value;
  }
  if (cells.size() < filled_) fail_ragged(cells.size(), line);
}

void RowParser::fail_ragged(std::size_t cells, std::size_t line) const {
  const std::size_t first_line = layout_.rows.front().line;
  if (line == first_line) fail_at_cell(line, cells, "");
  const std::size_t found = cells - std::min(layout_.margin, cells);
  const std::size_t wanted = layout_.width - layout_.margin;
  const bool decimal_commas = layout_.dialect.delimiter == ',' && std::max(found, wanted) == 2;
  const Code code = decimal_commas                     ? codes::maybe_decimal_comma
                    : layout_.dialect.delimiter == ' ' ? codes::maybe_text_array
                                                       : Code{};
  throw Error(ErrorKind::input, code,
              place_of(line, std::min(cells, layout_.width)) + ": the row has " + counted(found, "value") +
                  " but line " + std::to_string(first_line) + " has " + std::to_string(wanted) +
                  (code == Code{} ? "; give every row the same length" : ""));
}

}  // namespace phasor::io
