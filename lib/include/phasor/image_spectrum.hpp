#pragma once

#include <limits>
#include <vector>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"
#include "phasor/units.hpp"

namespace phasor {

struct ImageSpectrum {
  /// [height, width / 2 + 1], in the layout of rfft2d. A grating of amplitude A reads A.
  Array<float> amplitude;
  std::size_t height = 0;
  std::size_t width = 0;
  PixelSize pixel;
};

/// With the mean removed and a Hann window. Power is averaged over any leading axes.
ImageSpectrum image_spectrum(Engine& engine, const ArrayView& image, const PixelSize& pixel = {});

/// Chance does not reach this: the highest of ten million bins of noise is about 14 dB over their median.
inline constexpr double significant_prominence_db = 18;

struct ImagePeak {
  /// Cycles per unit, with fy not negative.
  double fy;
  double fx;
  double amplitude;
  double prominence_db;

  double period() const;
  /// Of (fx, fy), in [0, 180).
  double angle_deg() const;
};

/// One for each conjugate pair, the most prominent first, with no period above a third of the image.
std::vector<ImagePeak> find_peaks(const ImageSpectrum& spectrum, std::size_t count, double min_frequency = 0,
                                  double max_frequency = std::numeric_limits<double>::infinity());

/// The peaks that chance and straight edges do not explain: halftone screens and interference.
std::vector<ImagePeak> find_interference(const ImageSpectrum& spectrum);

struct RadialProfile {
  double step = 0;            ///< the frequency between rings; the first is at 0
  std::vector<double> power;  ///< the mean squared amplitude of each ring
};

RadialProfile radial_profile(const ImageSpectrum& spectrum);

}  // namespace phasor
