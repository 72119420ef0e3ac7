#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "phasor/memory.hpp"

namespace phasor::io {

/// Whether the start of a file is text, in UTF-8, UTF-16 or a one-byte encoding.
bool is_text(std::string_view head);
/// Without a byte-order mark, and with UTF-16 turned into UTF-8.
Buffer decoded_text(Buffer bytes);

/// The lines of a text, whatever ends them. A quoted cell may span lines.
class LineReader {
 public:
  explicit LineReader(std::string_view text) : rest_(text) {}

  bool next(std::string_view& line);
  /// Of the line last read, from 1.
  std::size_t number() const { return number_; }

 private:
  std::string_view take_line();

  std::string_view rest_;
  std::size_t number_ = 0;
  std::size_t taken_ = 0;
};

/// Cells without their quotes and outer blanks. Empty cells at the end are dropped. The delimiter ' ' stands
/// for any run of blanks.
void split_cells(std::string_view line, char delimiter, std::vector<std::string_view>& cells);

/// Accepts a sign, an exponent, and digits grouped in threes.
std::optional<double> parse_number(std::string_view cell, char decimal_mark);

/// "1,234" and "1.234", whose mark could as well group thousands.
bool has_ambiguous_mark(std::string_view cell);

}  // namespace phasor::io
