#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "phasor/memory.hpp"

namespace phasor::io {

/// Whether the start of a file is text, in UTF-8, UTF-16 or a one-byte encoding.
bool is_text(std::string_view head);
/// For the start of a text in UTF-16, whether it is big-endian.
std::optional<bool> utf16_order(std::string_view text);
Buffer utf8_of(std::string_view utf16, bool big_endian);
[[noreturn]] void fail_changed_text();

bool has_unpaired_quote(std::string_view text);

/// The lines of a text, whatever ends them. A quoted cell may span lines.
class LineReader {
 public:
  static constexpr int most_breaks_in_cell = 4;

  explicit LineReader(std::string_view text) : rest_(text) {}

  bool next(std::string_view& line);
  /// Of the line last read, from 1.
  std::size_t number() const { return number_; }
  /// The next line, whatever quotes it holds.
  std::string_view take_line();
  std::size_t taken() const { return taken_; }
  std::string_view rest() const { return rest_; }
  /// Whether a quote so far might have been closed, had the text gone on.
  bool ended_in_quote() const { return ended_in_quote_; }

 private:
  std::string_view rest_;
  std::size_t number_ = 0;
  std::size_t taken_ = 0;
  bool ended_in_quote_ = false;
};

/// As `trimmed`, but for no-break spaces too.
std::string_view without_blanks(std::string_view cell);

/// Cells without their quotes and outer blanks. Empty cells at the end are dropped. The delimiter ' ' stands
/// for any run of blanks.
void split_cells(std::string_view line, char delimiter, std::vector<std::string_view>& cells);

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
/// These two take what they find off the front of `text`.
std::string_view take_digits(std::string_view& text);
bool remove_any(std::string_view& text, std::initializer_list<std::string_view> prefixes);
/// `list` has a blank before and after each of its words.
bool is_among(std::string_view word, std::string_view list);

/// All those that a double holds exactly.
inline constexpr std::array powers_of_ten{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                          1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                          1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/// As C spells it.
std::optional<double> parse_plain_number(std::string_view text);
/// Accepts a sign, an exponent, and digits grouped in threes.
std::optional<double> parse_number(std::string_view cell, char decimal_mark);

/// With either decimal mark.
bool is_number(std::string_view cell);
/// "NA", "#N/A" and their like.
bool marks_missing_value(std::string_view cell);

/// "1,234" and "1.234", whose mark could as well group thousands.
bool has_ambiguous_mark(std::string_view cell);

}  // namespace phasor::io
