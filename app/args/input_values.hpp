#pragma once

#include <string_view>

#include "phasor/io.hpp"
#include "phasor/quantize.hpp"

/// The values of the flags that describe an input, or how numbers are stored.
namespace phasor::app {

io::ChannelChoice parse_channel(std::string_view text);
io::Rectangle parse_crop(std::string_view text);
io::RawAudio parse_raw_audio(std::string_view text);
io::RawArray parse_raw_array(std::string_view text);
/// As parse_raw_array, but one axis may be -1, which gives a length of 0.
io::RawArray parse_text_array(std::string_view text);
io::TimeColumn parse_time_column(std::string_view text);
/// "cint16:2^-4".
Quantization parse_quantization(std::string_view text);

}  // namespace phasor::app
