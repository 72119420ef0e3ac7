#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Dates and times of day.
namespace phasor::io {

inline constexpr std::int64_t seconds_per_hour = 3600;
inline constexpr std::int64_t seconds_per_day = 24 * seconds_per_hour;

/// How to read a date such as 01/06/25.
enum class DateOrder { month_first, day_first, year_first };

struct Stamp {
  /// Whole seconds since 1970, or since midnight. They stand apart, so that the fraction keeps its digits.
  std::int64_t whole = 0;
  double fraction = 0;
  /// The seconds after which a clock without a date starts again; 0 if there is a date.
  double period = 0;
  bool has_time = false;
  /// It states its distance from UTC, so daylight saving cannot move it.
  bool has_offset = false;
  /// Another DateOrder might give another date.
  bool depends_on_order = false;
};

/// Reads ISO 8601, and the dates and times of day that loggers, spreadsheets and programming languages write.
class StampParser {
 public:
  explicit StampParser(DateOrder order = DateOrder::month_first) : order_(order) {}

  std::optional<Stamp> parse(std::string_view cell);

 private:
  DateOrder order_;
  /// Rows mostly share their date with the row before, and a date is slow to parse.
  std::string last_text_;
  std::optional<Stamp> last_date_;
};

/// The first order in which a cell is a stamp. Nothing if it is no stamp.
std::optional<DateOrder> first_date_order(std::string_view cell);
inline bool is_stamp(std::string_view cell) { return first_date_order(cell).has_value(); }

/// Whether some country changes to or from daylight saving at about this local time, in seconds since 1970:
/// in the small hours of a weekend in spring or autumn.
bool may_change_daylight_saving(std::int64_t local_time);

}  // namespace phasor::io
