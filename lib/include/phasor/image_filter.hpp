#pragma once

#include <optional>
#include <vector>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"
#include "phasor/units.hpp"

namespace phasor {

/// Undoes a known blur. Set either `iterations` or `wiener`.
struct Deconvolution {
  /// The point-spread function, centred as a kernel is. It is scaled to sum to 1.
  ArrayView psf;
  /// Of the Richardson-Lucy method, which suits shot noise.
  std::size_t iterations = 0;
  /// The K of the gain H* / (|H|² + K).
  double wiener = 0;
};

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
  /// the lower one counts, unless the mask paints what to keep on black, and on one side only.
  /// Or gains for the half plane, [height, width / 2 + 1], in the layout of rfft2d.
  std::optional<ArrayView> mask = {};
  PixelSize pixel = {};
  /// Removes streaks of any spacing. The angle points across them, in degrees from +x towards +y.
  std::optional<double> stripes_deg = {};
  std::optional<Deconvolution> deconvolution = {};
  /// Convolves, with the image mirrored beyond its borders. The centre of n taps is at (n - 1) / 2.
  std::optional<ArrayView> kernel = {};
  /// Hears of gratings that were found, and of inputs that had to be adjusted or look mistaken.
  Notify notify = {};
  /// Also removes the gratings that find_interference sees in the image.
  bool find_notches = false;
};

/// Filters the last two axes: notches, stripes, mask, deconvolution, kernel and cut-offs, in that order.
/// Opposite edges do not meet. Apart from a deconvolution or a kernel, the phase is zero and the mean stays.
Array<float> filter_image(Engine& engine, const ArrayView& image, const ImageFilterOptions& options);

/// The gains of a painted mask, in which the value `white` stands for 1. If the picture is nearly black all
/// over, as one of zeros and ones is, its brightest value does instead, with a note.
Array<float> mask_from_picture(const ArrayView& picture, double white, const Notify& notify = {});

/// The most that filter_image allocates for `planes` planes of this size, with its result.
double bytes_needed(const Engine& engine, const ImageFilterOptions& options, std::size_t height,
                    std::size_t width, std::size_t planes = 1);

}  // namespace phasor

namespace phasor::codes {
/// A notch lies outside what the image can hold.
inline constexpr Code no_such_grating{"no_such_grating"};
/// A point-spread function does not fade to nothing, or is wider than the image's blur.
inline constexpr Code unfit_psf{"unfit_psf"};
/// A deconvolution adds more noise than it restores detail.
inline constexpr Code amplified_noise{"amplified_noise"};
}  // namespace phasor::codes

#include "phasor/legacy/image_filter.hpp"
