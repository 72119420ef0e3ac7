#pragma once

#include <optional>
#include <vector>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"
#include "phasor/units.hpp"

namespace phasor {

/// Frequencies are in cycles per unit of `pixel`. A cut-off is the -6 dB point, and 0 leaves it out.
struct ImageFilterOptions {
  struct Notch {
    double fy;
    double fx;
  };

  double lowpass = 0;
  double highpass = 0;
  std::vector<Notch> notches = {};
  /// Gains for the whole plane, with zero frequency at (height / 2, width / 2). Of two conjugate bins' gains,
  /// the lower one counts.
  std::optional<ArrayView> mask = {};
  PixelSize pixel = {};
};

/// Filters the last two axes with zero phase. The mean stays, and opposite edges do not meet.
Array<float> filter_image(Engine& engine, const ArrayView& image, const ImageFilterOptions& options);

}  // namespace phasor

namespace phasor::codes {
/// A notch lies outside what the image can hold.
inline constexpr Code no_such_grating{"no_such_grating"};
}  // namespace phasor::codes
