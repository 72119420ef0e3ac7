#include "args/values.hpp"

#include <charconv>
#include <cmath>
#include <numeric>

#include "phasor/detail/from_chars.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor::app {
namespace {

struct Quantity {
  double value;
  std::string_view unit;
};

Quantity split_quantity(std::string_view text, const std::string& expected, double limit = 1e100) {
  const std::string_view digits = text.starts_with('+') ? text.substr(1) : text;
  double value = 0;
  const auto [end, error] = portable::from_chars(digits.begin(), digits.end(), value);
  if (error == std::errc::invalid_argument || !std::isfinite(value)) fail_expecting(text, expected);
  if (error != std::errc{}) fail_usage("'" + std::string(text) + "' is beyond the range of double precision");
  if (std::abs(value) > limit)
    fail_usage("'" + std::string(text) + "' is too large; the limit is " + rounded(limit));
  return {value, trimmed({end, digits.end()})};
}

double in_units(std::string_view text, Names<double> units, const std::string& expected) {
  const Quantity quantity = split_quantity(text, expected);
  const std::optional<double> scale = look_up(lowercase(quantity.unit), units);
  if (!scale || quantity.value < 0) fail_expecting(text, expected);
  return quantity.value * *scale;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      diagonal = std::exchange(
          row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

void fail_usage(const std::string& message) { throw Error(ErrorKind::usage, message); }

void fail_expecting(std::string_view text, const std::string& expected) {
  fail_usage("'" + std::string(text) + "' is not " + expected);
}

std::size_t parse_count(std::string_view text, std::size_t least, std::size_t most) {
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && end == text.end() && value >= least && value <= most) return value;
  fail_expecting(text, "a whole number from " + std::to_string(least) +
                           (value > most || most < 1 << 20 ? " to " + std::to_string(most) : " up"));
}

double parse_real(std::string_view text) {
  const Quantity quantity = split_quantity(text, "a number");
  if (!quantity.unit.empty()) fail_expecting(text, "a number");
  return quantity.value;
}

double parse_positive(std::string_view text) {
  const double value = parse_real(text);
  if (!(value > 1e-100)) fail_expecting(text, value > 0 ? "a number above 1e-100" : "a number above 0");
  return value;
}

double parse_non_negative(std::string_view text) { return in_units(text, {{"", 1}}, "a number from 0 up"); }

double parse_signed_frequency(std::string_view text) {
  const std::string expected = "a frequency such as 0.25, 50 or 2.5k";
  auto [value, prefix] = split_quantity(text, expected);
  if (lowercase(prefix).ends_with("hz")) prefix.remove_suffix(2);
  // Case matters, since a small m would be milli.
  const auto scale = look_up<double>(prefix, {{"", 1}, {"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}});
  if (!scale) fail_expecting(text, expected);
  return value * *scale;
}

double parse_frequency(std::string_view text) {
  const double frequency = parse_signed_frequency(text);
  if (frequency < 0) fail_expecting(text, "a frequency from 0 up");
  return frequency;
}

double parse_positive_frequency(std::string_view text) {
  const double frequency = parse_frequency(text);
  if (frequency == 0) fail_expecting(text, "a frequency above 0");
  return frequency;
}

double parse_scale(std::string_view text) {
  const std::string expected = "a number such as 0.25 or 2^-8";
  const auto [base, rest] = split_quantity(text, expected, HUGE_VAL);
  if (rest.empty()) return base;
  if (!rest.starts_with('^')) fail_expecting(text, expected);
  // The sign belongs to the whole, as in arithmetic.
  const double power = std::copysign(std::pow(std::abs(base), parse_real(rest.substr(1))), base);
  if (!std::isfinite(power))
    fail_usage("'" + std::string(text) + "' is beyond the range of double precision");
  return power;
}

std::size_t parse_bytes(std::string_view text) {
  const std::string expected = "a size such as 512M or 2G";
  const double bytes = in_units(text,
                                {{"", 1},
                                 {"b", 1},
                                 {"k", 0x1p10},
                                 {"kb", 0x1p10},
                                 {"kib", 0x1p10},
                                 {"m", 0x1p20},
                                 {"mb", 0x1p20},
                                 {"mib", 0x1p20},
                                 {"g", 0x1p30},
                                 {"gb", 0x1p30},
                                 {"gib", 0x1p30},
                                 {"t", 0x1p40},
                                 {"tb", 0x1p40},
                                 {"tib", 0x1p40}},
                                expected);
  if (bytes < 1 || bytes > 0x1p60) fail_expecting(text, expected);
  return static_cast<std::size_t>(bytes);
}

io::Duration parse_duration(std::string_view text) {
  const std::string expected = "a time such as 1.5s, 2.5ms or 2:30, or a count such as 480smp";
  if (const auto parts = split(text.starts_with('-') ? text.substr(1) : text, ':'); parts.size() > 1) {
    double seconds = 0;
    for (const std::string_view& part : parts) {
      const double value = in_units(part, {{"", 1}}, expected);
      if (parts.size() > 3 || (&part != parts.data() && value >= 60)) fail_expecting(text, expected);
      seconds = 60 * seconds + value;
    }
    return {text.starts_with('-') ? -seconds : seconds, true};
  }
  const Quantity quantity = split_quantity(text, expected);
  if (quantity.unit.empty() || quantity.unit == "smp") return {quantity.value, false};
  const auto seconds = look_up<double>(
      quantity.unit, {{"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"\u00B5s", 1e-6}, {"min", 60}, {"h", 3600}});
  if (!seconds) fail_expecting(text, expected);
  return {quantity.value * *seconds, true};
}

io::Duration parse_time_span(std::string_view text) {
  const io::Duration duration = parse_duration(text);
  if (duration.value < 0) fail_expecting(text, "a time from 0 up");
  if (!duration.in_seconds && !text.ends_with("smp") && duration.value != 0) {
    fail_usage("'" + std::string(text) + "' needs a unit: " + std::string(text) + "s for seconds, or " +
               std::string(text) + "smp for samples");
  }
  return duration;
}

PixelSize parse_pixel_size(std::string_view text) {
  const std::string expected = "a size such as 0.25um or 600dpi, a pair such as 0.25um,0.5um, or auto";
  const auto parts = split(text, ',');
  const Quantity y = split_quantity(parts.front(), expected);
  const Quantity x = split_quantity(parts.back(), expected);
  const std::string_view unit = x.unit.empty() ? y.unit : x.unit;
  const bool is_word =
      std::ranges::all_of(unit, [](unsigned char c) { return c >= 0x80 || std::isalpha(c) != 0; });
  if (parts.size() > 2 || !(std::min(y.value, x.value) > 1e-30) || !is_word) fail_expecting(text, expected);
  if (!y.unit.empty() && y.unit != unit) fail_expecting(text, "a pair in one unit");
  if (lowercase(unit) == "dpi") return {1 / y.value, 1 / x.value, "in"};
  return {y.value, x.value, unit.empty() ? "unit" : std::string(unit)};
}

render::Size parse_size(std::string_view text) {
  const auto parts = split(text, 'x');
  if (parts.size() != 2) fail_expecting(text, "WxH such as 1200x675");
  return {parse_count(parts[0], 1, 65535), parse_count(parts[1], 1, 65535)};
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& candidates) {
  const std::string* best = nullptr;
  std::size_t least = std::min<std::size_t>(2 + typed.size() / 5, typed.size() - 1);
  for (const std::string& candidate : candidates) {
    const bool shortened = typed.size() > 3 && candidate.starts_with(typed);
    const std::size_t distance = shortened ? 1 : edit_distance(typed, candidate);
    if (distance >= least && !(best == nullptr && distance == 2 && typed.size() > 3)) continue;
    least = distance;
    best = &candidate;
  }
  return best != nullptr ? " (did you mean " + *best + "?)" : "";
}

}  // namespace phasor::app
