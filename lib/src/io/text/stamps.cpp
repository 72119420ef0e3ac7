#include "io/text/stamps.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <span>

#include "io/bytes.hpp"
#include "io/text/cells.hpp"
#include "io/text/numbers.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

constexpr auto month_names =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"});
constexpr auto weekday_names = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

/// As in POSIX, a year of two digits lies from 1969 to 2068.
constexpr int first_short_year = 69;
/// For a date that names no year, as in a system log.
constexpr std::string_view common_year = "2001";

/// The place, from 1, of the name that `word` is or abbreviates; or 0.
unsigned number_of_name(std::string_view word, std::span<const std::string_view> names) {
  const auto found =
      std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(word); });
  return word.size() >= 3 && found != names.end() ? static_cast<unsigned>(found - names.begin()) + 1 : 0;
}

/// The parts of a date, without its punctuation and its weekday.
struct DateFields {
  std::vector<std::string_view> numbers;
  /// The character after each number.
  std::string marks;
  /// Where it is named.
  unsigned month = 0;
};

std::optional<DateFields> split_date(std::string_view text) {
  DateFields fields;
  while (!text.empty() && fields.numbers.size() <= 3) {
    if (is_digit(text[0])) {
      fields.numbers.push_back(take_digits(text));
      fields.marks += text.empty() ? ' ' : text[0];
    } else if (is_letter(text[0])) {
      const std::string word = lowercase(take_letters(text));
      if (const unsigned month = number_of_name(word, month_names)) {
        fields.month = month;
      } else if (number_of_name(word, weekday_names) == 0 && !is_among(word, " t at st nd rd th ")) {
        return std::nullopt;
      }
    } else if (!remove_any(text, {" ", "-", "/", ".", ",", "_", no_break_space, narrow_space})) {
      return std::nullopt;
    }
  }
  return fields;
}

std::optional<Stamp> calendar_date(std::string_view year, unsigned month, std::string_view day) {
  if (year.size() > 4 || year.size() == 3 || month > month_names.size() || day.size() > 2)
    return std::nullopt;
  int full_year = leading_number<int>(year);
  if (year.size() <= 2) full_year += full_year < first_short_year ? 2000 : 1900;
  const std::chrono::year_month_day date{std::chrono::year(full_year), std::chrono::month(month),
                                         std::chrono::day(leading_number<unsigned>(day))};
  if (!date.ok()) return std::nullopt;
  return Stamp{std::chrono::sys_days(date).time_since_epoch().count() * seconds_per_day};
}

/// Three numbers with the same mark between them.
std::optional<Stamp> numeric_date(const DateFields& fields, DateOrder order) {
  const std::vector<std::string_view>& numbers = fields.numbers;
  const auto in_order = [&](std::size_t year, std::size_t month, std::size_t day) {
    return calendar_date(numbers[year], leading_number<unsigned>(numbers[month]), numbers[day]);
  };
  if (numbers[0].size() == 4) return in_order(0, 1, 2);
  // Nobody who writes points between the numbers puts the month first.
  std::optional<Stamp> date = order == DateOrder::year_first                            ? in_order(0, 1, 2)
                              : order == DateOrder::day_first || fields.marks[0] == '.' ? in_order(2, 1, 0)
                                                                                        : in_order(2, 0, 1);
  if (date) date->depends_on_order = true;
  return date;
}

/// Beside a time of day, fewer and looser fields make a date.
std::optional<Stamp> parse_date(std::string_view text, DateOrder order, bool has_time) {
  constexpr std::size_t shortest = 6;
  constexpr std::size_t longest = 40;
  if (text.size() < shortest || text.size() > longest || has_char("-.", text[0])) return std::nullopt;
  // pandas writes a duration as "0 days 00:00:01".
  if (std::string_view rest = text; !take_digits(rest).empty() && trimmed(rest) == "days")
    return Stamp{leading_number<std::int32_t>(text) * seconds_per_day};

  const std::optional<DateFields> fields = split_date(text);
  if (!fields) return std::nullopt;
  const auto& [numbers, marks, month] = *fields;
  if (month > 0 && numbers.size() == 2) {
    return numbers[0].size() == 4 ? calendar_date(numbers[0], month, numbers[1])
                                  : calendar_date(numbers[1], month, numbers[0]);
  }
  if (month > 0)
    return numbers.size() == 1 && has_time ? calendar_date(common_year, month, numbers[0]) : std::nullopt;
  if (numbers.size() == 1 && numbers[0].size() == 8) {
    const std::string_view digits = numbers[0];
    return calendar_date(digits.substr(0, 4), leading_number<unsigned>(digits.substr(4, 2)),
                         digits.substr(6));
  }
  if (numbers.size() == 2 && numbers[0].size() == 4 && numbers[1].size() == 2 && marks[0] == '-')
    return calendar_date(numbers[0], leading_number<unsigned>(numbers[1]), "1");
  if (numbers.size() == 3 && marks[0] == marks[1] && has_char(has_time ? "-/._ " : "-/.", marks[0]))
    return numeric_date(*fields, order);
  return std::nullopt;
}

/// Up to `most` digits, of which there is at least one.
std::optional<std::int64_t> take_field(std::string_view& text, std::size_t most) {
  std::string_view field = text.substr(0, most);
  const std::string_view digits = take_digits(field);
  text.remove_prefix(digits.size());
  return digits.empty() ? std::nullopt : std::optional(leading_number<std::int64_t>(digits));
}

/// "10:00:00.25", "100000", "10:00:00:250", or "00:01.5", as a spreadsheet shortens a stamp.
std::optional<Stamp> take_time(std::string_view& text) {
  // The hours of a duration can pass 24.
  constexpr std::size_t most_hour_digits = 6;
  constexpr std::size_t most_decimals = 15;
  const bool has_colons = text.find(':') <= most_hour_digits;
  const std::optional<std::int64_t> first = take_field(text, has_colons ? most_hour_digits : 2);
  if (has_colons && !remove_any(text, {":"})) return std::nullopt;
  const std::optional<std::int64_t> second = take_field(text, 2);
  const bool has_third = has_colons ? remove_any(text, {":"}) : !text.empty() && is_digit(text[0]);
  const std::optional<std::int64_t> third = has_third ? take_field(text, 2) : 0;
  if (!first || !second || !third || *second > 59 || *third > 60) return std::nullopt;

  Stamp stamp{(*first * 60 + *second) * 60 + *third, 0, seconds_per_day, true};
  if (const bool in_milliseconds = text.starts_with(':'); remove_any(text, {".", ",", ":"})) {
    const std::string_view digits = take_digits(text).substr(0, most_decimals);
    if (digits.empty()) return std::nullopt;
    const std::size_t places = in_milliseconds ? std::max<std::size_t>(digits.size(), 3) : digits.size();
    stamp.fraction = static_cast<double>(leading_number<std::int64_t>(digits)) / powers_of_ten[places];
    if (!has_third) stamp = {*first * 60 + *second, stamp.fraction, seconds_per_hour, true};
  }
  return stamp;
}

void skip_spaces(std::string_view& text) {
  while (remove_any(text, {" ", no_break_space, narrow_space})) {
  }
}

void take_half_of_day(std::string_view& text, Stamp& stamp) {
  constexpr std::int64_t noon = seconds_per_day / 2;
  if (remove_any(text, {"AM", "am", "a.m."})) stamp.whole %= noon;
  if (remove_any(text, {"PM", "pm", "p.m."})) stamp.whole = stamp.whole % noon + noon;
}

/// "Z", "+01:00", "UTC-0500", "+0000 UTC", "CET" or "GMT+0100 (Central European Time)". Only an offset moves
/// the stamp: names such as CST mean several zones.
void take_zone(std::string_view& text, Stamp& stamp) {
  const auto take_name = [&] {
    skip_spaces(text);
    constexpr std::size_t longest = 5;
    const std::string_view name = text.substr(0, text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
    if (name == "Z" || (name.size() > 1 && name.size() <= longest)) text.remove_prefix(name.size());
    stamp.has_offset |= name == "Z" || name == "UTC";
    skip_spaces(text);
  };
  take_name();
  if (text.size() > 1 && has_char("+-", text[0]) && is_digit(text[1])) {
    const std::int64_t sign = text[0] == '-' ? -1 : 1;
    text.remove_prefix(1);
    const std::int64_t hours = take_field(text, 2).value_or(0);
    remove_any(text, {":"});
    stamp.whole -= sign * (hours * 60 + take_field(text, 2).value_or(0)) * 60;
    stamp.has_offset = true;
    take_name();
  }
  if ((text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']')))
    text = {};
}

/// Where the digits before the first colon start, or those after the T of 20250106T100000; or else the end.
std::size_t start_of_time(std::string_view cell) {
  constexpr std::size_t compact_date = 8;
  std::size_t start = cell.find(':');
  if (start == std::string_view::npos)
    return cell.size() > compact_date + 1 && cell[compact_date] == 'T' ? compact_date + 1 : cell.size();
  while (start > 0 && is_digit(cell[start - 1])) start -= 1;
  return start;
}

}  // namespace

std::optional<Stamp> StampParser::parse(std::string_view cell) {
  if (cell.starts_with('[') && cell.ends_with(']')) cell = cell.substr(1, cell.size() - 2);
  if (cell.empty()) return std::nullopt;
  const std::string_view before = cell.substr(0, start_of_time(cell));
  std::string_view after = cell.substr(before.size());
  std::optional<Stamp> stamp = after.empty() ? Stamp{} : take_time(after);
  if (!stamp) return std::nullopt;
  if (!after.empty()) {
    skip_spaces(after);
    take_half_of_day(after, *stamp);
    take_zone(after, *stamp);
  }
  if (before.empty() && after.empty()) return stamp;

  // The date is whatever stands before and after the time.
  const std::string_view last = last_text_;
  if (last.size() != before.size() + after.size() || !last.starts_with(before) || !last.ends_with(after)) {
    last_text_.assign(before).append(after);
    last_date_ = parse_date(last_text_, order_, stamp->has_time);
  }
  if (!last_date_) return std::nullopt;
  stamp->whole += last_date_->whole;
  stamp->period = 0;
  stamp->depends_on_order = last_date_->depends_on_order;
  return stamp;
}

std::optional<DateOrder> first_date_order(std::string_view cell) {
  if (!has_digit(cell)) return std::nullopt;
  for (const DateOrder order : {DateOrder::month_first, DateOrder::day_first, DateOrder::year_first}) {
    if (StampParser(order).parse(cell)) return order;
  }
  return std::nullopt;
}

bool may_change_daylight_saving(std::int64_t local_time) {
  using namespace std::chrono;
  // Some countries change at midnight, so an hour is added to reach the day of the change.
  const sys_seconds time{seconds(local_time) + hours(1)};
  const sys_days day = floor<days>(time);
  const month its_month = year_month_day(day).month();
  const bool is_season =
      its_month == March || its_month == April || (its_month >= September && its_month <= November);
  return is_season && weekday(day).iso_encoding() >= Friday.iso_encoding() && time - day <= hours(5);
}

}  // namespace phasor::io
