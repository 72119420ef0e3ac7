#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace phasor::io {

/// Which of the first two numbers of 01/06/2025 is the day.
enum class DateOrder { month_first, day_first };

/// Whole seconds stand apart, so that a fraction keeps its digits beside a date.
struct Stamp {
  std::int64_t whole = 0;
  double fraction = 0;
  /// The seconds after which a clock without a date starts again; 0 if there is a date.
  double period = 0;
};

/// Reads ISO 8601, and the dates and times of day that loggers and spreadsheets write.
class StampParser {
 public:
  explicit StampParser(DateOrder order = DateOrder::month_first) : order_(order) {}

  std::optional<Stamp> parse(std::string_view cell);

 private:
  DateOrder order_;
  /// Rows mostly share their date with the row before, and a date is slow to parse.
  std::string last_date_;
  std::optional<std::int64_t> last_days_;
};

/// Whether a cell is a stamp in either order.
bool is_stamp(std::string_view cell);
/// Whether a stamp's meaning can depend on the order.
bool has_unordered_date(std::string_view cell);

}  // namespace phasor::io
