#include "io/text/cells.hpp"

#include <algorithm>

#include "phasor/text.hpp"

namespace phasor::io {
namespace {

std::string_view take_while(std::string_view& text, bool (*holds)(char)) {
  const std::string_view taken = text.substr(0, std::ranges::find_if_not(text, holds) - text.begin());
  text.remove_prefix(taken.size());
  return taken;
}

/// "#N/A", "#DIV/0!", or the "####" of a number that was too wide for its column.
bool starts_with_spreadsheet_error(std::string_view line) {
  const std::string_view cell = line.substr(0, line.find_first_of(",;\t "));
  const bool is_overflow =
      cell.size() > 2 && cell.size() < line.size() && line[cell.size()] != ' ' && consists_of(cell, "#");
  const bool is_error_value = cell.size() > 3 && cell[1] >= 'A' && cell[2] <= 'Z' &&
                              (cell == "#N/A" || cell.ends_with('!') || cell.ends_with('?'));
  return is_overflow || is_error_value;
}

}  // namespace

bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

std::string_view take_digits(std::string_view& text) { return take_while(text, is_digit); }
std::string_view take_letters(std::string_view& text) { return take_while(text, is_letter); }

bool remove_any(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

bool is_among(std::string_view word, std::string_view list) {
  return !word.empty() && !has_char(word, ' ') &&
         list.find(" " + std::string(word) + " ") != std::string_view::npos;
}

std::string_view without_blanks(std::string_view cell) {
  for (;;) {
    cell = trimmed(cell);
    if (cell.starts_with(no_break_space)) {
      cell.remove_prefix(no_break_space.size());
    } else if (cell.ends_with(no_break_space)) {
      cell.remove_suffix(no_break_space.size());
    } else {
      return cell;
    }
  }
}

bool has_unpaired_quote(std::string_view text) {
  return has_char(text, '"') && std::ranges::count(text, '"') % 2 == 1;
}

std::string_view LineReader::take_line() {
  const std::size_t length =
      std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }) - rest_.begin();
  const std::string_view line = rest_.substr(0, length);
  rest_.remove_prefix(length);
  remove_any(rest_, {"\r\r\n", "\r\n", "\n", "\r"});
  ++taken_;
  return line;
}

bool LineReader::next(std::string_view& line) {
  if (rest_.empty()) return false;
  line = take_line();
  number_ = taken_;
  if (!has_unpaired_quote(line)) return true;
  // A quote that opens no cell, or never closes, is only a character, like the inch mark in a title.
  const std::size_t quote = line.rfind('"');
  if (quote > 0 && !has_char(",;\t|\"", line[quote - 1])) return true;
  LineReader ahead = *this;
  for (int extra = 0; extra < most_breaks_in_cell; ++extra) {
    if (ahead.rest_.empty()) {
      ended_in_quote_ = true;
      break;
    }
    const std::string_view more = ahead.take_line();
    if (!has_unpaired_quote(more)) continue;
    line = {line.begin(), more.end()};
    *this = ahead;
    break;
  }
  return true;
}

void split_cells(std::string_view line, char delimiter, Cells& cells) {
  cells.clear();
  const auto ends_cell = [delimiter](char c) { return c == delimiter || (delimiter == ' ' && c == '\t'); };
  for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
    while (start < line.size() && (line[start] == ' ' || (line[start] == '\t' && delimiter != '\t'))) ++start;
    const bool opens_quote = start < line.size() && line[start] == '"';
    bool quoted = false;
    for (end = start; end < line.size() && (quoted || !ends_cell(line[end])); ++end)
      quoted ^= opens_quote && line[end] == '"';
    std::string_view cell = without_blanks(line.substr(start, end - start));
    if (cell.size() >= 2 && has_char("\"'", cell.front()) && cell.back() == cell.front())
      cell = without_blanks(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

bool is_comment(std::string_view line, char delimiter) {
  line = trimmed(line);
  // A header may start with "%RH" or "%", so what follows a percent sign must be a blank or a word.
  if (line.starts_with('%')) {
    return line.size() < 3 || line[1] == ' ' || line[1] == '%' || (line[2] >= 'a' && line[1] != delimiter) ||
           !has_char(line, delimiter);
  }
  if (line.starts_with(';')) return delimiter != ';';
  return line.starts_with('#') && !starts_with_spreadsheet_error(line);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  return "'" + std::string(text.substr(0, longest)) + "'";
}

std::string place_of(std::size_t line, std::size_t column) {
  return "line " + std::to_string(line) + ", column " + std::to_string(column + 1);
}

void fail_at_cell(std::size_t line, std::size_t column, std::string_view cell, Code code) {
  const std::string fault = cell.empty() ? "the cell is empty" : excerpt(cell) + " is not a number";
  const std::string remedy = cell.empty() ? "; fill it in, or remove the row or column"
                                          : "; correct it, or remove the row or column";
  throw Error(ErrorKind::input, code, place_of(line, column) + ": " + fault + (code == Code{} ? remedy : ""));
}

}  // namespace phasor::io
