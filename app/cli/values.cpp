#include "cli/values.hpp"

#include <charconv>
#include <cmath>
#include <numeric>

#include "phasor/error.hpp"
#include "phasor/io/npy.hpp"
#include "phasor/text.hpp"

namespace phasor::app {
namespace {

template <class T>
using Names = std::initializer_list<std::pair<std::string_view, T>>;

template <class T>
std::optional<T> look_up(std::string_view name, Names<T> names) {
  for (const auto& [known, value] : names) {
    if (name == known) return value;
  }
  return std::nullopt;
}

struct Quantity {
  double value;
  std::string_view unit;
};

Quantity split_quantity(std::string_view text, const std::string& expected) {
  const std::string_view digits = text.starts_with('+') ? text.substr(1) : text;
  double value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc{} || !(std::abs(value) < 1e100)) fail_expecting(text, expected);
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
  if (!(value > 1e-100)) fail_expecting(text, "a number above 0");
  return value;
}

double parse_non_negative(std::string_view text) { return in_units(text, {{"", 1}}, "a number from 0 up"); }

double parse_frequency(std::string_view text) {
  return in_units(text, {{"", 1}, {"hz", 1}, {"k", 1e3}, {"khz", 1e3}},
                  "a frequency such as 50, 2.5k or 2.5kHz");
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

io::ChannelChoice parse_channel(std::string_view text) {
  using Choice = io::ChannelChoice;
  const auto named = look_up<Choice>(text, {{"mix", {Choice::mix}},
                                            {"all", {Choice::all}},
                                            {"alpha", {Choice::alpha}},
                                            {"left", {Choice::index, 0}},
                                            {"right", {Choice::index, 1}},
                                            {"red", {Choice::index, 0, true}},
                                            {"green", {Choice::index, 1, true}},
                                            {"blue", {Choice::index, 2, true}}});
  if (named) return *named;
  if (text.find_first_not_of("0123456789") != std::string_view::npos)
    fail_expecting(text, "mix, all, left, right, red, green, blue, alpha or a number from 0");
  return {Choice::index, parse_count(text, 0)};
}

io::Rectangle parse_crop(std::string_view text) {
  const auto parts = split(text, ',');
  if (parts.size() != 4) fail_expecting(text, "X,Y,W,H");
  return {parse_count(parts[0], 0), parse_count(parts[1], 0), parse_count(parts[2]), parse_count(parts[3])};
}

io::RawAudio parse_raw_audio(std::string_view text) {
  using enum io::Encoding;
  const auto parts = split(text, ':');
  std::string_view name = parts[0];
  const bool big_endian = name.ends_with("be");
  if (big_endian || name.ends_with("le")) name.remove_suffix(2);
  const auto encoding = look_up<io::Encoding>(name, {{"u8", u8},
                                                     {"s8", s8},
                                                     {"s16", s16},
                                                     {"s24", s24},
                                                     {"s32", s32},
                                                     {"f32", f32},
                                                     {"f64", f64},
                                                     {"mulaw", mulaw},
                                                     {"alaw", alaw}});
  if (parts.size() != 3 || !encoding || parse_frequency(parts[1]) == 0) {
    fail_expecting(
        text,
        "TYPE:RATE:CHANNELS such as s16le:48000:2, with u8, s8, s16, s24, s32, f32, f64, mulaw or alaw");
  }
  return {*encoding, big_endian, parse_frequency(parts[1]), parse_count(parts[2], 1, 1024)};
}

io::RawArray parse_raw_array(std::string_view text) {
  const auto parts = split(text, ':');
  std::string name(parts[0]);
  const std::size_t prefix = name.find("cint");
  const bool pairs = prefix <= 1;
  if (pairs) name.erase(prefix, 1);
  std::optional<io::RawArray> layout = io::parse_numpy_type(name);
  if (parts.size() != 2 || !layout)
    fail_expecting(text, "TYPE:SHAPE such as int16:49,257, with a NumPy type or cint16");
  layout->pairs = pairs;
  for (const std::string_view length : split(parts[1], ',')) layout->shape.push_back(parse_count(length));
  return *layout;
}

PixelSize parse_pixel_size(std::string_view text) {
  const std::string expected = "a size such as 0.25um, a pair such as 0.25um,0.5um, or auto";
  const auto parts = split(text, ',');
  const Quantity y = split_quantity(parts.front(), expected);
  const Quantity x = split_quantity(parts.back(), expected);
  const std::string_view unit = x.unit.empty() ? y.unit : x.unit;
  const bool is_word =
      std::ranges::all_of(unit, [](unsigned char c) { return c >= 0x80 || std::isalpha(c) != 0; });
  if (parts.size() > 2 || !(std::min(y.value, x.value) > 1e-30) || !is_word) fail_expecting(text, expected);
  if (!y.unit.empty() && y.unit != unit) fail_expecting(text, "a pair in one unit");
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
