#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"
#include "phasor/io/sink.hpp"
#include "phasor/units.hpp"

namespace phasor::io {

/// `pixels` is [height, width, channels] of uint8 or uint16, with 1 to 4 channels. `palette` holds red, green
/// and blue for each value of one 8-bit channel, or is empty.
std::string encode_png(Engine& engine, const ArrayView& pixels, std::string_view palette = {});
/// The same, without holding all the bytes. `calibration` is kept if whole pixels per metre can express it.
void write_png(Sink& sink, Engine& engine, const ArrayView& pixels, std::string_view palette = {},
               const std::optional<PixelSize>& calibration = {});

/// The same pixels, with 1 or 3 channels. `white` is the largest value that 16-bit pixels can take.
void write_netpbm(Sink& sink, const ArrayView& pixels, std::optional<std::uint16_t> white = {});

/// `pixels` is [pages, height, width, channels] of any type. TiffWriter, in pages.hpp, has more options.
void write_tiff(Sink& sink, const ArrayView& pixels);

}  // namespace phasor::io
