#include "io/table/stamps.hpp"

// GCC 12 takes a variable of the date library for uninitialised, depending on what it inlines.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <date/date.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <cmath>
#include <sstream>

#include "io/bytes.hpp"
#include "io/text/text_cells.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

constexpr std::int64_t seconds_per_day = 86400;

std::optional<std::int64_t> days_in_format(const std::string& text, const char* format) {
  std::istringstream stream(text);
  date::year_month_day day{};
  date::from_stream(stream, format, day);
  if (stream.fail() || stream.peek() != std::istringstream::traits_type::eof() || !day.ok())
    return std::nullopt;
  return date::sys_days(day).time_since_epoch().count();
}

std::optional<std::int64_t> days_of(std::string_view date, DateOrder order) {
  constexpr std::size_t shortest = 6;
  constexpr std::size_t longest = 20;
  if (date.size() < shortest || date.size() > longest) return std::nullopt;
  std::string_view rest = date;
  const std::string_view lead = take_digits(rest);
  // pandas writes a duration as "0 days 00:00:01".
  if (rest == " days") return leading_number<std::int32_t>(lead);
  if (lead.size() == 8 && rest.empty()) return days_in_format(std::string(date), "%4Y%2m%2d");
  std::string text(date);
  std::erase(text, ',');
  std::ranges::replace_if(
      text, [](char c) { return c == '/' || c == '.' || c == ' '; }, '-');
  if (std::ranges::count(text, '-') != 2 || !is_digit(text.back())) return std::nullopt;
  const bool names_month = std::ranges::any_of(text, [](char c) { return c >= 'A'; });
  if (lead.size() == 4) return days_in_format(text, names_month ? "%Y-%b-%d" : "%Y-%m-%d");
  if (names_month) return days_in_format(text, lead.empty() ? "%b-%d-%Y" : "%d-%b-%Y");
  return days_in_format(text,
                        order == DateOrder::day_first || rest.starts_with('.') ? "%d-%m-%Y" : "%m-%d-%Y");
}

/// Up to `most` digits, of which there is at least one.
std::optional<std::int64_t> take_field(std::string_view& text, std::size_t most) {
  std::string_view field = text.substr(0, most);
  const std::string_view digits = take_digits(field);
  text.remove_prefix(digits.size());
  return digits.empty() ? std::nullopt : std::optional(leading_number<std::int64_t>(digits));
}

/// The seconds east of Greenwich that "Z", "+01:00" or "UTC-0500" state.
std::optional<std::int64_t> zone_offset(std::string_view text) {
  remove_any(text, {"Z", "UTC", "GMT"});
  if (text.empty()) return 0;
  const std::int64_t sign = text[0] == '-' ? -1 : 1;
  if (!remove_any(text, {"+", "-"})) return std::nullopt;
  const std::optional<std::int64_t> hours = take_field(text, 2);
  remove_any(text, {":"});
  const std::int64_t minutes = take_field(text, 2).value_or(0);
  return hours && text.empty() ? std::optional(sign * (*hours * 60 + minutes) * 60) : std::nullopt;
}

/// "10:00:00.25+01:00", "100000Z", "2:05:00 PM", or "00:01.5", as a spreadsheet shortens a stamp.
std::optional<Stamp> time_of_day(std::string_view text) {
  const bool parted = text.find(':') < 7;
  const std::optional<std::int64_t> first = take_field(text, parted ? 6 : 2);
  if (parted && !remove_any(text, {":"})) return std::nullopt;
  const std::optional<std::int64_t> second = take_field(text, 2);
  const bool has_third = parted ? remove_any(text, {":"}) : !text.empty() && is_digit(text[0]);
  const std::optional<std::int64_t> third = has_third ? take_field(text, 2) : 0;
  if (!first || !second || !third || *second > 59 || *third > 60) return std::nullopt;

  Stamp stamp{(*first * 60 + *second) * 60 + *third, 0, seconds_per_day};
  if (const bool in_milliseconds = text.starts_with(':'); remove_any(text, {".", ",", ":"})) {
    const std::string_view digits = take_digits(text).substr(0, 15);
    if (digits.empty()) return std::nullopt;
    const std::size_t places = in_milliseconds ? std::max<std::size_t>(digits.size(), 3) : digits.size();
    stamp.fraction = static_cast<double>(leading_number<std::int64_t>(digits)) / powers_of_ten[places];
    if (!has_third) stamp = {*first * 60 + *second, stamp.fraction, 3600};
  }
  text = trimmed(text);
  if (const bool afternoon = text.starts_with('P') || text.starts_with('p');
      remove_any(text, {"AM", "PM", "am", "pm"}))
    stamp.whole = stamp.whole % (seconds_per_day / 2) + (afternoon ? seconds_per_day / 2 : 0);
  const std::optional<std::int64_t> zone = zone_offset(trimmed(text));
  if (!zone) return std::nullopt;
  stamp.whole -= *zone;
  return stamp;
}

}  // namespace

std::optional<Stamp> StampParser::parse(std::string_view cell) {
  // The time starts with the digits before the first colon, or after the T of 20250106T100000.
  std::size_t time_at = std::min(cell.find(':'), cell.size());
  if (cell.size() > 9 && cell[8] == 'T' && time_at == cell.size()) time_at = 9;
  while (time_at > 0 && time_at < cell.size() && is_digit(cell[time_at - 1])) --time_at;
  std::optional<Stamp> stamp = time_at < cell.size() ? time_of_day(cell.substr(time_at)) : Stamp{};
  if (!stamp || cell.empty()) return std::nullopt;
  if (time_at == 0) return stamp;

  std::string_view date = cell.substr(0, time_at);
  date = date.substr(0, date.find_last_not_of("T _,") + 1);
  if (date != last_date_) {
    last_date_ = date;
    last_days_ = days_of(date, order_);
  }
  if (!last_days_) return std::nullopt;
  return Stamp{*last_days_ * seconds_per_day + stamp->whole, stamp->fraction, 0};
}

bool is_stamp(std::string_view cell) {
  return StampParser(DateOrder::month_first).parse(cell) || StampParser(DateOrder::day_first).parse(cell);
}

bool has_unordered_date(std::string_view cell) {
  return take_digits(cell).size() <= 2 && remove_any(cell, {"/", "-"}) && !take_digits(cell).empty();
}

}  // namespace phasor::io
