#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "io/table/layout.hpp"
#include "io/text/stamps.hpp"

/// Which column of a table gives its time, and how that column is read.
namespace phasor::io {

struct Clock {
  std::size_t column = 0;
  /// The column before holds the date, and this one the time of day.
  bool follows_date = false;
  bool has_stamps = false;
  DateOrder order = DateOrder::month_first;
  /// In one unit of its numbers.
  double seconds = 1;
  /// Nothing in the table says that its numbers are seconds, and they do not look it.
  bool unit_is_doubtful = false;
  /// Is subtracted from each time, so that a double holds the rest exactly.
  std::int64_t origin = 0;
  /// After this it starts again, as a time of day or a counter does. 0 if it never does.
  double period = 0;
  /// It shows local time, which daylight saving moves.
  bool is_local = false;
};

/// Reads one cell of a clock after another.
class ClockReader {
 public:
  ClockReader(const Clock& clock, char decimal_mark)
      : clock_(clock), decimal_mark_(decimal_mark), stamps_(clock.order), dates_(clock.order) {}

  /// Where the clock follows a date, that comes first in each row. False if the cell is no date.
  bool read_date(std::string_view cell);
  /// In the clock's units. Nothing unless the cell is a finite time.
  std::optional<double> read(std::string_view cell);

 private:
  Clock clock_;
  char decimal_mark_;
  StampParser stamps_;
  StampParser dates_;
  std::int64_t date_ = 0;
};

/// Takes out the jumps that are the clock's own: where it starts again, and where daylight saving moves it.
class ClockUnwrapper {
 public:
  explicit ClockUnwrapper(const Clock& clock) : clock_(clock) {}

  bool is_needed() const { return clock_.period > 0 || clock_.is_local; }
  /// For each time in turn.
  double unwrap(double time);
  std::size_t daylight_saving_changes() const { return changes_; }

 private:
  bool is_daylight_saving_jump(double step) const;

  Clock clock_;
  double last_time_ = NAN;
  double last_step_ = NAN;
  double offset_ = 0;
  std::size_t changes_ = 0;
};

/// The column that `named` picks, or else the best that the table has.
std::optional<Clock> find_clock(const TableLayout& layout, const std::optional<TimeColumn>& named);
/// The clock under each order of day, month and year that its first date allows.
std::vector<Clock> readings_of(const TableLayout& layout, const Clock& clock);

/// Whether a column is a time of some kind, even one that cannot be used.
bool is_clock(const TableLayout& layout, std::size_t column);
/// Whether a column is called just "time", or is a first "t".
bool is_called_time(const TableLayout& layout, std::size_t column);
bool is_row_numbers(const TableLayout& layout, std::size_t column, const std::optional<Clock>& clock);
/// Whether a column rises with each row, and does not just count the rows.
bool rises_like_time(const TableLayout& layout, std::size_t column);

}  // namespace phasor::io
