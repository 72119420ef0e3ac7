#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "phasor/error.hpp"

/// The first lines of a table, and where among them its data starts.
namespace phasor::io {

enum class Holds : char { nothing, words, numbers, stamps };

constexpr bool is_value(Holds holds) { return holds >= Holds::numbers; }

/// A line that is not empty.
struct HeadRow {
  std::size_t line = 0;
  std::string_view text;
  /// Of a comment, the cells after its mark.
  std::vector<std::string_view> cells;
  std::vector<Holds> holds;
  bool is_comment = false;

  Holds at(std::size_t column) const { return column < holds.size() ? holds[column] : Holds::nothing; }
  std::string_view cell(std::size_t column) const { return column < cells.size() ? cells[column] : ""; }
  std::size_t values() const;
  /// The empty cells at its start.
  std::size_t margin() const;
  bool is_all_numbers() const;
};

struct HeadRows {
  /// Titles, settings and headers.
  std::vector<HeadRow> above;
  /// The first few hundred rows of data. There is at least one.
  std::vector<HeadRow> data;
  /// Where settings stand beside the first rows of data: a row that has none.
  const HeadRow* row_without_settings = nullptr;
};

/// Throws if there is no data, or if lines above it look like data that cannot be read.
HeadRows read_head_rows(std::string_view head, char delimiter, const Notify& notify, const Notify& warn);

/// Lines that would be skipped must not be data. These two throw where they surely are, and tell of a doubt.
void reject_hex_rows(std::span<const HeadRow> rows);
void check_skipped_rows(const HeadRows& rows, char delimiter, const Notify& notify, const Notify& warn);

[[noreturn]] void fail_at_cell(std::size_t line, std::size_t column, std::string_view cell, Code code = {});
/// At the first cell that is no value, past `margin` empty ones.
[[noreturn]] void fail_at_row(const HeadRow& row, std::size_t margin, Code code = {});
/// "line 7, column 2", for a column counted from 0.
std::string place_of(std::size_t line, std::size_t column);

}  // namespace phasor::io
