#include "args/input_values.hpp"

#include "args/values.hpp"
#include "phasor/io/npy.hpp"
#include "phasor/text.hpp"

namespace phasor::app {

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

}  // namespace phasor::app
