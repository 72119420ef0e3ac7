#include "io/text/numbers.hpp"

#include <cmath>

#include "io/text/cells.hpp"
#include "phasor/detail/from_chars.hpp"
#include "phasor/text.hpp"

namespace phasor::io {

std::optional<double> parse_plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = portable::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size() || text.empty()) return std::nullopt;
  if (error != std::errc::result_out_of_range) return value;
  const bool tiny = text.find("e-") != std::string_view::npos || text.find("E-") != std::string_view::npos;
  return std::copysign(tiny ? 0 : HUGE_VAL, text[0] == '-' ? -1 : 1);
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
    while (remove_any(cell,
                      {decimal_mark == '.' ? "," : ".", "'", "\u2019", " ", no_break_space, narrow_space})) {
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

bool has_ambiguous_mark(std::string_view cell) {
  remove_any(cell, {"-", "+", "\u2212"});
  const std::string_view lead = take_digits(cell);
  return !lead.empty() && lead.size() <= 3 && lead[0] != '0' && remove_any(cell, {".", ","}) &&
         take_digits(cell).size() == 3 && cell.empty();
}

bool is_hex_word(std::string_view word) {
  remove_any(word, {"0x", "0X"});
  return !word.empty() && consists_of(word, "0123456789abcdefABCDEF");
}

}  // namespace phasor::io
