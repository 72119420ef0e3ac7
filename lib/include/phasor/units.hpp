#pragma once

#include <cstddef>
#include <string>

namespace phasor {

/// The distance between an image's rows and between its columns. Frequencies are in cycles per `unit`.
struct PixelSize {
  double y = 1;
  double x = 1;
  std::string unit = "px";
};

/// A part of an image, in pixels from its top left corner.
struct Rectangle {
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t width = 0;
  std::size_t height = 0;

  bool lies_within(std::size_t image_height, std::size_t image_width) const {
    return x < image_width && width <= image_width - x && y < image_height && height <= image_height - y;
  }
};

/// What a file says about one channel of a signal.
struct ChannelLabel {
  /// Its place among the file's channels, from 0.
  std::size_t number = 0;
  /// "ax" and "g" for a column headed "ax (g)". Either may be empty.
  std::string name = {};
  std::string unit = {};
};

/// Levels in decibels never go below this, so that silence is finite.
inline constexpr double lowest_db = -300;

/// 10 log10(power), floored at lowest_db.
double power_to_db(double power);

}  // namespace phasor
