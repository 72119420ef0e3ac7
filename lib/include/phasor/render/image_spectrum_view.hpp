#pragma once

#include <string>

#include "phasor/image_spectrum.hpp"
#include "phasor/render/result.hpp"

namespace phasor::render {

struct ImageSpectrumView {
  std::string title = {};
  /// The table lists this many peaks, within the style's frequencies, instead of the spectrum.
  std::size_t peaks = 0;
  /// The mean over all angles, instead of the plane.
  bool radial = false;
  /// Power per unit area of frequency, instead of amplitude.
  bool density = false;
  Style style = {};
  /// Superseded by `notify`.
  Notify warn = {};
  /// Hears of listed peaks that noise could have made.
  Notify notify = {};
};

/// The figure is the whole plane with its peaks marked, or a line for a radial view.
Result view_of(Engine& engine, ImageSpectrum spectrum, const ImageSpectrumView& view = {});

/// "12.5 um at 30 deg".
std::string describe(const ImagePeak& peak, const std::string& unit, const std::string& degrees = " deg");

}  // namespace phasor::render
