#pragma once

#include <optional>
#include <vector>

#include "io/table/table_clock.hpp"
#include "phasor/array.hpp"

namespace phasor::io {

/// What is done with the cells of a column.
enum class Role : char {
  value,    ///< a number that is kept
  time,     ///< of the clock
  checked,  ///< a number that is not kept
  ignored,  ///< anything
  vacant,   ///< no number: one here means that the row has slipped
};

struct RowPlan {
  std::vector<Role> roles;
  std::optional<Clock> clock = {};
  /// Lines of words may close the table.
  bool allows_footer = false;
  /// What follows the last value or time of a row need not be looked at.
  bool skims = false;
};

/// The rows of one piece of a table.
struct ParsedRows {
  std::size_t count = 0;
  /// These two may be longer than `count`.
  Array<double> values;
  Array<double> times;
  /// The lines that were read.
  std::size_t lines = 0;
  /// Of those, the ones that close the table and are no rows.
  std::size_t footer_lines = 0;
};

class RowParser {
 public:
  RowParser(const TableLayout& layout, RowPlan plan);

  /// The values in each row.
  std::size_t width() const { return width_; }
  /// `text` is whole lines, after `lines_before` others. Stops after `most` rows.
  void parse(std::string_view text, std::size_t lines_before, bool is_last, ParsedRows& rows,
             std::size_t most = SIZE_MAX) const;

 private:
  struct Row {
    double* values;
    double* time;
    ClockReader& clock;
  };
  using Cells = std::vector<std::string_view>;

  /// The end of the last cell that is needed, or null if the line is anything but an everyday row.
  const char* parse_quickly(const char* text, Row row, bool skims) const;
  const char* skip_line_end(const char* text) const;
  void parse_cells(const Cells& cells, std::size_t line, Row row) const;
  [[noreturn]] void fail_ragged(std::size_t cells, std::size_t line) const;

  const TableLayout& layout_;
  RowPlan plan_;
  std::size_t width_ = 0;
  /// The columns up to the last that must be filled, and up to the last that is kept.
  std::size_t filled_ = 0;
  std::size_t kept_ = 0;
};

}  // namespace phasor::io
