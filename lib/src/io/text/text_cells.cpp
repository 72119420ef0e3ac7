#include "io/text/text_cells.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

constexpr std::string_view no_break_space = "\u00A0";

}  // namespace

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

std::optional<bool> utf16_order(std::string_view text) {
  if (text.starts_with("\xFF\xFE")) return false;
  if (text.starts_with("\xFE\xFF")) return true;
  // Without a mark, only by a start of mostly ASCII characters, with a digit among them.
  const std::string_view head = text.substr(0, 256);
  for (const bool big_endian : {false, true}) {
    std::size_t plain = 0;
    bool has_digit = false;
    for (std::size_t i = 0; i + 1 < head.size(); i += 2) {
      const std::uint64_t unit = read_integer(head, i, 2, big_endian);
      if (unit == '\t' || unit == '\n' || unit == '\r' || (unit >= ' ' && unit <= '~')) plain += 2;
      has_digit |= unit >= '0' && unit <= '9';
    }
    if (has_digit && 8 * plain >= 7 * head.size()) return big_endian;
  }
  return std::nullopt;
}

std::optional<double> parse_plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (end != text.end() || text.empty()) return std::nullopt;
  if (error != std::errc::result_out_of_range) return value;
  const bool tiny = text.find("e-") != std::string_view::npos || text.find("E-") != std::string_view::npos;
  return std::copysign(tiny ? 0 : HUGE_VAL, text[0] == '-' ? -1 : 1);
}

bool remove_any(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

bool is_text(std::string_view head) {
  const std::optional<bool> big_endian = utf16_order(head);
  const std::size_t size = big_endian ? 2 : 1;
  std::size_t foreign = 0;
  for (std::size_t i = 0; i + size <= head.size(); i += size) {
    const std::uint64_t unit = read_integer(head, i, size, big_endian.value_or(false));
    if (unit < ' ' && unit != '\t' && unit != '\n' && unit != '\r' && unit != '\f' && unit != 0x1A)
      return false;
    foreign += unit > 0x7F ? 1 : 0;
  }
  return 4 * foreign * size < 3 * head.size();
}

Buffer utf8_of(std::string_view utf16, bool big_endian) {
  Buffer text(utf16.size() / 2 * 3);
  std::size_t size = 0;
  std::string character;
  for (std::size_t i = 0; i + 1 < utf16.size(); i += 2, character.clear()) {
    append_character(character, static_cast<char32_t>(read_integer(utf16, i, 2, big_endian)));
    size += character.copy(reinterpret_cast<char*>(text.data()) + size, character.size());
  }
  text.resize(size);
  return text;
}

void fail_changed_text() {
  throw Error(ErrorKind::input, "changed while it was being read; copy it, and read the copy");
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

bool has_unpaired_quote(std::string_view text) {
  return text.find('"') != std::string_view::npos && std::ranges::count(text, '"') % 2 == 1;
}

bool LineReader::next(std::string_view& line) {
  if (rest_.empty()) return false;
  line = take_line();
  number_ = taken_;
  if (!has_unpaired_quote(line)) return true;
  // A quote that opens no cell, or never closes, is only a character, like the inch mark in a title.
  const std::size_t quote = line.rfind('"');
  if (quote > 0 && std::string_view(",;\t|\"").find(line[quote - 1]) == std::string_view::npos) return true;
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

void split_cells(std::string_view line, char delimiter, std::vector<std::string_view>& cells) {
  cells.clear();
  const auto ends_cell = [delimiter](char c) { return c == delimiter || (delimiter == ' ' && c == '\t'); };
  for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
    while (start < line.size() && (line[start] == ' ' || (line[start] == '\t' && delimiter != '\t'))) ++start;
    const bool opens_quote = start < line.size() && line[start] == '"';
    bool quoted = false;
    for (end = start; end < line.size() && (quoted || !ends_cell(line[end])); ++end)
      quoted ^= opens_quote && line[end] == '"';
    std::string_view cell = without_blanks(line.substr(start, end - start));
    if (opens_quote && cell.size() >= 2 && cell.back() == '"')
      cell = without_blanks(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

std::optional<double> parse_number(std::string_view cell, char decimal_mark) {
  if (decimal_mark == '.') {
    if (const std::optional<double> value = parse_plain_number(cell)) return value;
  }
  std::string plain = remove_any(cell, {"-", "\u2212"}) ? "-" : "";
  if (plain.empty()) remove_any(cell, {"+"});
  if (cell.starts_with('-')) return std::nullopt;
  const std::string_view lead = take_digits(cell);
  plain += lead;
  if (!lead.empty() && lead.size() <= 3 && lead[0] != '0') {
    while (
        remove_any(cell, {decimal_mark == '.' ? "," : ".", "'", "\u2019", " ", no_break_space, "\u202F"})) {
      const std::string_view group = take_digits(cell);
      if (group.size() != 3) return std::nullopt;
      plain += group;
    }
  }
  for (const char c : cell) {
    if (c == '.' && decimal_mark != '.') return std::nullopt;
    plain += c == decimal_mark ? '.' : c == 'D' || c == 'd' ? 'e' : c;  // Fortran writes 1.5D+00
  }
  return parse_plain_number(plain);
}

bool is_number(std::string_view cell) { return parse_number(cell, '.') || parse_number(cell, ','); }

bool marks_missing_value(std::string_view cell) {
  return cell.starts_with('#') || is_among(lowercase(cell), " na n/a null none - -- ? . ");
}

bool is_among(std::string_view word, std::string_view list) {
  return !word.empty() && word.find(' ') == std::string_view::npos &&
         list.find(" " + std::string(word) + " ") != std::string_view::npos;
}

bool has_ambiguous_mark(std::string_view cell) {
  remove_any(cell, {"-", "+", "\u2212"});
  const std::string_view lead = take_digits(cell);
  return !lead.empty() && lead.size() <= 3 && lead[0] != '0' && remove_any(cell, {".", ","}) &&
         take_digits(cell).size() == 3 && cell.empty();
}

}  // namespace phasor::io
