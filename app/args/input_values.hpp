#pragma once

#include <string_view>

#include "phasor/io.hpp"

/// The values of the flags that describe an input.
namespace phasor::app {

io::ChannelChoice parse_channel(std::string_view text);
io::Rectangle parse_crop(std::string_view text);
io::RawAudio parse_raw_audio(std::string_view text);
io::RawArray parse_raw_array(std::string_view text);

}  // namespace phasor::app
