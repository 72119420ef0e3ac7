#pragma once

#include <string_view>

#include "phasor/array.hpp"

namespace phasor::render {

/// `size` is the em, in pixels.
double text_width(std::string_view text, double size);

struct TextMask {
  /// [height, width], from 0 for clear to 255 for ink.
  Array<std::uint8_t> coverage;
  /// Where the baseline starts.
  int left;
  int baseline;
};

/// `offset` moves the text right by a fraction of a pixel.
TextMask rasterize(std::string_view text, double size, double offset);

}  // namespace phasor::render
