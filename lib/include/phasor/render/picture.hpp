#pragma once

#include <optional>
#include <string>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"
#include "phasor/render/colormap.hpp"

namespace phasor::render {

/// How values merge when a picture shrinks. `peak` keeps a lone bright value visible.
enum class Pooling { peak, mean, nearest };

/// Values scaled for the eye.
struct Picture {
  /// [height, width]. 0 to 255 stands for `low` to `high`.
  Array<std::uint8_t> levels;
  /// Empty, or the same shape. Then these give the colour and the scale, and `levels` only the brightness.
  Array<std::uint8_t> hues = {};
  double low = 0;
  double high = 1;
  std::string label = {};
  Colormap colormap = Colormap::gray;
  Pooling pooling = Pooling::peak;
  /// Whether some values lie outside `low` to `high`, which a colour bar then marks.
  bool exceeds_low = false;
  bool exceeds_high = false;

  std::size_t height() const { return levels.shape()[0]; }
  std::size_t width() const { return levels.shape()[1]; }
};

/// [height, width, 3].
Array<std::uint8_t> rgb_of(const Picture& picture);
Picture resampled(const Picture& picture, std::size_t height, std::size_t width);
Array<std::uint8_t> scaled_rgb(const Picture& picture, std::size_t height, std::size_t width);

/// Leading axes are stacked downward in all of these.
Picture linear_picture(const ArrayView& values, double low, double high);
/// From 0 to nearly the largest, or in decibels over `range_db`.
Picture magnitude_picture(const ArrayView& magnitudes, std::optional<double> range_db);
Picture phase_picture(const ArrayView& phases, double low, double high);
/// Phase as hue, magnitude as brightness.
Picture combined(Picture magnitude, Picture phase);

/// The lowest and highest finite values.
std::pair<double, double> value_range(const ArrayView& values);

/// The decibels of complex bins or real amplitudes. Without `range_db`, the scale follows the bulk of the
/// bins, so that a huge one does not push the rest into the dark.
Picture decibel_picture(Engine& engine, const ArrayView& bins, std::optional<double> range_db);

struct Unfolding {
  /// Of one transform; 1 where rows were transformed alone.
  std::size_t height;
  std::size_t width;
};

/// Completes a picture of rfft2d's bins to whole planes with zero frequency at (height / 2, width / 2).
Picture unfolded(Engine& engine, Picture half, const Unfolding& plane);

}  // namespace phasor::render
