#pragma once

#include <optional>
#include <vector>

#include "io/table/stamps.hpp"
#include "io/table/table_layout.hpp"

namespace phasor::io {

/// The column that gives a table's time, and how to read it.
struct Clock {
  std::size_t column = 0;
  /// In one unit of its numbers.
  double seconds = 1;
  bool has_stamps = false;
  /// Is subtracted from each time, so that a double holds the rest exactly.
  std::int64_t origin = 0;
  /// As Stamp::period.
  double period = 0;
  DateOrder order = DateOrder::month_first;
  /// Nothing in the table says that its numbers are seconds, and they do not look it.
  bool unit_is_doubtful = false;
  /// A column plainly called time, beside nothing but numbers, as release 1.0 knew it. Scripts count on the
  /// channel numbers of such tables.
  bool is_plain_time = false;
  /// The unit is the one in the header, or else seconds.
  bool has_plain_unit = false;
};

/// Reads one cell of a clock after another.
class ClockReader {
 public:
  ClockReader(const Clock& clock, char decimal_mark)
      : clock_(clock), decimal_mark_(decimal_mark), stamps_(clock.order) {}

  /// In the clock's units. Nothing unless the cell is a finite time.
  std::optional<double> read(std::string_view cell);

 private:
  Clock clock_;
  char decimal_mark_;
  StampParser stamps_;
};

/// The column that `named` picks, or else the best that the table has.
std::optional<Clock> find_clock(const TableLayout& layout, const std::optional<TimeColumn>& named);

/// Whether a column is a time of some kind, even one that cannot be used.
bool is_clock(const TableLayout& layout, std::size_t column);
bool is_row_numbers(const TableLayout& layout, std::size_t column, const std::optional<Clock>& clock);

}  // namespace phasor::io
