#include "args/input_values.hpp"

#include <algorithm>

#include "args/values.hpp"
#include "phasor/io/npy.hpp"
#include "phasor/io/table.hpp"
#include "phasor/text.hpp"

namespace phasor::app {
namespace {

/// A NumPy type, or pairs of integers such as cint16.
std::optional<io::RawArray> parse_type(std::string_view text) {
  std::string name(text);
  const std::size_t prefix = std::min(name.find("cint"), name.find("cuint"));
  const bool pairs = prefix <= 1;
  if (pairs) name.erase(prefix, 1);
  std::optional<io::RawArray> layout = io::parse_numpy_type(name);
  if (layout) layout->pairs = pairs;
  return layout;
}

io::RawArray parse_layout(std::string_view text, bool allows_free_axis) {
  const auto parts = split(text, ':');
  std::optional<io::RawArray> layout = parse_type(parts[0]);
  if (parts.size() != 2 || !layout)
    fail_expecting(text, "TYPE:SHAPE such as int16:49,257, with a NumPy type or cint16");
  for (const std::string_view length : split(parts[1], ','))
    layout->shape.push_back(allows_free_axis && length == "-1" ? 0 : parse_count(length));
  if (std::ranges::count(layout->shape, 0) > 1) fail_expecting(text, "a shape with at most one axis of -1");
  return *layout;
}

}  // namespace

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
  if (text == "mix" || text == "all") return *named;
  if (!named && text.find_first_not_of("0123456789") == std::string_view::npos)
    return {Choice::index, parse_count(text, 0)};
  Choice choice = named.value_or(Choice{Choice::listed});
  for (const std::string_view name : split(text, ',')) {
    if (trimmed(name).empty() ||
        (name.starts_with('-') && name.find_first_not_of("-0123456789") == std::string_view::npos))
      fail_expecting(text, "mix, all, a colour, a number from 0, a column's name or a list such as ax,az");
    choice.names.emplace_back(trimmed(name));
  }
  return choice;
}

io::TimeColumn parse_time_column(std::string_view text) {
  // A column's own name may hold a colon.
  const std::size_t colon = text.rfind(':');
  const bool has_unit = colon != std::string_view::npos && io::seconds_in(text.substr(colon + 1));
  io::TimeColumn time{std::string(has_unit ? text.substr(0, colon) : text),
                      std::string(has_unit ? text.substr(colon + 1) : "")};
  if (time.column.empty()) fail_expecting(text, "COLUMN or COLUMN:UNIT, such as stamp:ms or 0:s");
  return time;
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
  const auto radio = look_up<io::Encoding>(name, {{"cu8", u8}, {"cs8", s8}, {"cs16", s16}, {"cf32", f32}});
  if (radio && parts.size() == 2) return {*radio, big_endian, parse_positive_frequency(parts[1]), 2, true};
  if (radio) fail_expecting(text, "TYPE:RATE such as cu8:2.048M; I/Q takes no count of channels");
  if (parts.size() != 3 || !encoding || parse_frequency(parts[1]) == 0) {
    fail_expecting(
        text,
        "TYPE:RATE:CHANNELS such as s16le:48000:2, with u8, s8, s16, s24, s32, f32, f64, mulaw or alaw, "
        "nor I/Q such as cu8:2.048M, with cu8, cs8, cs16 or cf32");
  }
  return {*encoding, big_endian, parse_frequency(parts[1]), parse_count(parts[2], 1, 1024)};
}

io::RawArray parse_raw_array(std::string_view text) { return parse_layout(text, false); }
io::RawArray parse_text_array(std::string_view text) { return parse_layout(text, true); }

Quantization parse_quantization(std::string_view text) {
  const auto parts = split(text, ':');
  const std::optional<io::RawArray> type = parse_type(parts[0]);
  if (parts.size() > 2 || !type || type->big_endian || type->type == ElementType::boolean ||
      type->type == ElementType::float16)
    fail_expecting(text, "TYPE[:SCALE] such as int16:2^15, cint16:2^-4, float32 or complex64");
  return {type->type, parts.size() == 2 ? parse_scale(parts[1]) : 1, type->pairs};
}

}  // namespace phasor::app
