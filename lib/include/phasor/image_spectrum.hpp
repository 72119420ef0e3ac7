#pragma once

#include <limits>
#include <vector>

#include "phasor/array.hpp"
#include "phasor/axis.hpp"
#include "phasor/bindings.hpp"
#include "phasor/engine.hpp"
#include "phasor/units.hpp"
#include "phasor/window.hpp"

namespace phasor {

struct ImageSpectrum {
  /// [height, width / 2 + 1], in the layout of rfft2d. A grating of amplitude A reads A.
  Array<float> amplitude;
  std::size_t height = 0;
  std::size_t width = 0;
  PixelSize pixel;
  Taper window = Window::hann;

  Sampling down() const { return sampling_of_pixels(pixel.y, pixel.unit); }
  Sampling across() const { return sampling_of_pixels(pixel.x, pixel.unit); }
  /// The frequencies of the rows and of the columns.
  Axis fy() const { return down().whole_spectrum(height); }
  Axis fx() const { return across().half_spectrum(width); }
};

struct ImageSpectrumOptions {
  Taper window = Window::hann;
  /// Subtracts the least-squares plane, such as a surface's tilt, and not only the mean.
  bool remove_plane = false;
};

/// Power is averaged over any leading axes.
ImageSpectrum image_spectrum(Engine& engine, const ArrayView& image, const PixelSize& pixel = {},
                             const ImageSpectrumOptions& options = {});

/// The most that image_spectrum allocates for planes of this size. It also covers any one of the functions
/// below on the result.
double bytes_needed(const Engine& engine, const ImageSpectrumOptions& options, std::size_t height,
                    std::size_t width);

/// The same average for images of one size that come one after another. The engine must outlive it.
class ImageSpectrumAverage {
 public:
  explicit ImageSpectrumAverage(Engine& engine, const PixelSize& pixel = {},
                                const ImageSpectrumOptions& options = {});

  void add(const ArrayView& image);
  /// Gives the average, and starts afresh.
  ImageSpectrum finish();

 private:
  void add_plane(const ArrayView& plane);

  Engine& engine_;
  bool remove_plane_;
  /// The root of the summed power.
  ImageSpectrum sum_;
  std::size_t planes_ = 0;
};

/// The power per unit area of frequency, laid out as the amplitudes are. Its integral over the whole plane is
/// the image's variance.
Array<double> power_density(const ImageSpectrum& spectrum);

/// Chance does not reach this: the highest of ten million bins of noise is about 14 dB over their median.
inline constexpr double significant_prominence_db = 18;

/// The prominence that noise alone reaches in about one of a thousand spectra of this size.
double chance_prominence_db(const ImageSpectrum& spectrum);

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
/// A small or bent pattern is given by the centre of its broad peak, as an even grating of the same power.
std::vector<ImagePeak> find_peaks(const ImageSpectrum& spectrum, std::size_t count, double min_frequency = 0,
                                  double max_frequency = std::numeric_limits<double>::infinity());

/// The peaks that chance and straight edges do not explain: halftone screens and interference.
/// `notify` hears of a pattern whose peak is too faint or too broad for a notch.
std::vector<ImagePeak> find_interference(const ImageSpectrum& spectrum, const Notify& notify = {});

struct RadialProfile {
  double step = 0;  ///< the frequency between rings; the first is at 0
  std::vector<double> power;
  std::string frequency_unit = "cycles/px";

  Axis frequencies() const { return {power.size(), 0, step, 1, frequency_unit}; }
};
template <>
inline constexpr auto bound_fields<RadialProfile> = std::tuple{&RadialProfile::step, &RadialProfile::power};

/// The mean squared amplitude of each ring, up to the Nyquist frequency.
RadialProfile radial_profile(const ImageSpectrum& spectrum);

/// The mean power_density of each ring, so that the sum of 2π f power step is the variance. The rings go on
/// into the corners of the plane, and count what lies outside it as 0.
RadialProfile radial_density(const ImageSpectrum& spectrum);

}  // namespace phasor

namespace phasor::codes {
/// A density over the plane needs more than one row and one column.
inline constexpr Code density_of_line{"density_of_line"};
/// A pattern covers only part of the image, or its period or direction wanders.
inline constexpr Code uneven_pattern{"uneven_pattern"};
}  // namespace phasor::codes

#include "phasor/legacy/image_spectrum.hpp"
