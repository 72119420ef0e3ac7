#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "phasor/error.hpp"

/// Cutting text into lines, cells and words.
namespace phasor::io {

inline constexpr std::string_view no_break_space = "\u00A0";
inline constexpr std::string_view narrow_space = "\u202F";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool has_char(std::string_view text, char c) { return text.find(c) != std::string_view::npos; }
/// Whether `text` holds nothing but characters of `set`.
constexpr bool consists_of(std::string_view text, std::string_view set) {
  return text.find_first_not_of(set) == std::string_view::npos;
}
bool has_digit(std::string_view text);

/// These three remove what they find from the front of `text`.
std::string_view take_digits(std::string_view& text);
std::string_view take_letters(std::string_view& text);
bool remove_any(std::string_view& text, std::initializer_list<std::string_view> prefixes);

/// `list` has a blank before and after each of its words.
bool is_among(std::string_view word, std::string_view list);
/// As `trimmed`, but for no-break spaces too.
std::string_view without_blanks(std::string_view cell);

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

using Cells = std::vector<std::string_view>;

/// Cells without their quotes and outer blanks. Empty cells at the end are dropped. The delimiter ' ' stands
/// for any run of blanks.
void split_cells(std::string_view line, char delimiter, Cells& cells);

/// A line that starts with #, % or a semicolon that is no delimiter. A spreadsheet's "#N/A" is no comment.
bool is_comment(std::string_view line, char delimiter = ';');
constexpr bool may_start_comment(char c) { return c == '#' || c == '%' || c == ';'; }

/// The start of a text in quotes, for a message.
std::string excerpt(std::string_view text);
/// "line 7, column 2", for a column counted from 0.
std::string place_of(std::size_t line, std::size_t column);
/// For a cell that should have been a number.
[[noreturn]] void fail_at_cell(std::size_t line, std::size_t column, std::string_view cell, Code code = {});

}  // namespace phasor::io
