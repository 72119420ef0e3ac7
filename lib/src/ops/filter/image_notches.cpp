#include "dsp/correlation.hpp"
#include "ops/fft/planes.hpp"
#include "ops/filter/image_filter.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor::image_filter {
namespace {

/// A notch's standard deviation in cycles per pixel: wide enough for a screen's slight unevenness,
constexpr double usual_notch_sigma = 0.005;
/// and no more than this share of its frequency, so that it stays clear of the picture's own slow shapes.
constexpr double widest_notch_share = 0.2;
/// The padding, in standard deviations of the notch's blur.
constexpr double notch_padding = 4.5;
/// The padding stops at this many times the image's length.
constexpr double longest_notch_padding = 8;
/// A Gaussian is taken as 0 beyond this many standard deviations.
constexpr double notch_gaussian_reach = 5;
/// The taper rises over this many periods of the slowest grating.
constexpr double notch_taper_periods = 3;

/// One axis of a notch. Gratings are measured through a taper, which keeps the picture's own borders out of
/// the notch; dividing by the taper as the notch blurs it then restores their full strength up to the border.
struct NotchAxis {
  NotchAxis(std::size_t length, double lowest_frequency)
      : sigma(std::min(std::max(usual_notch_sigma, 1.0 / static_cast<double>(length)),
                       widest_notch_share * lowest_frequency)),
        padded(length == 1 ? 1
                           : fast_length(length + static_cast<std::size_t>(std::min(
                                                      notch_padding * blur(),
                                                      longest_notch_padding * static_cast<double>(length))))),
        taper(length),
        coverage(length) {
    const double ramp = std::min(notch_taper_periods / lowest_frequency, static_cast<double>(length) / 2);
    for (std::size_t i = 0; i < length; ++i) taper[i] = end_fade(i, length, ramp);
    const auto reach =
        static_cast<std::size_t>(std::min(notch_gaussian_reach * blur(), static_cast<double>(length)));
    std::vector<double> kernel(reach + 1);
    for (std::size_t i = 0; i <= reach; ++i) {
      kernel[i] = length == 1
                      ? 1
                      : std::exp(-square(static_cast<double>(i) / blur()) / 2) / (blur() * std::sqrt(2 * pi));
    }
    for (std::size_t i = 0; i < length; ++i) {
      for (std::size_t j = i - std::min(i, reach); j < std::min(length, i + reach + 1); ++j) {
        coverage[i] += taper[j] * kernel[std::max(i, j) - std::min(i, j)];
      }
    }
  }

  /// The notch's width in pixels.
  double blur() const { return 1 / (2 * pi * sigma); }

  /// The bins below `limit` that a notch at `frequency` touches, with its depth there.
  std::vector<std::pair<std::size_t, double>> profile(double frequency, std::size_t limit) const {
    std::vector<std::pair<std::size_t, double>> depths;
    for (std::size_t bin = 0; bin < limit; ++bin) {
      const double distance =
          padded == 1 ? 0 : std::remainder(bin_frequency(bin, padded) - frequency, 1.0) / sigma;
      if (std::abs(distance) < notch_gaussian_reach)
        depths.emplace_back(bin, std::exp(-square(distance) / 2));
    }
    return depths;
  }

  double sigma;  ///< cycles per pixel
  std::size_t padded;
  std::vector<double> taper;
  std::vector<double> coverage;
};

}  // namespace

double notch_reach(double frequency) {
  return notch_padding / 2 / (2 * pi * std::min(usual_notch_sigma, widest_notch_share * frequency));
}

double slowest_notch(const ImageFilterOptions& options) {
  double lowest = 1;
  for (const auto& notch : options.notches)
    lowest = std::min(lowest, std::hypot(notch.fy * options.pixel.y, notch.fx * options.pixel.x));
  return lowest;
}

void apply_notches(Engine& engine, const WorkingPlane& image, const ImageFilterOptions& options) {
  const double lowest = slowest_notch(options);
  const NotchAxis down(image.height, lowest);
  const NotchAxis across(image.width, lowest);
  const Planes padded{1, down.padded, across.padded};
  Array<float> depths({padded.height, padded.bins()}, 0);
  for (const auto& notch : options.notches) {
    for (const double sign : {1, -1}) {
      const auto columns = across.profile(sign * notch.fx * options.pixel.x, padded.bins());
      for (const auto& [y, row_depth] : down.profile(sign * notch.fy * options.pixel.y, padded.height)) {
        // The deeper notch counts where two meet, as a grating at the Nyquist frequency meets its twin.
        for (const auto& [x, depth] : columns)
          depths.row(y)[x] = std::max(depths.row(y)[x], static_cast<float>(row_depth * depth));
      }
    }
  }
  const auto tapered = [&](std::size_t y, float* out) {
    std::fill_n(out, padded.width, 0.0F);
    for (std::size_t x = 0; y < image.height && x < image.width; ++x) {
      out[x] = static_cast<float>(image.row(y)[x] * down.taper[y] * across.taper[x]);
    }
  };
  const Array<float> gratings = PlaneFilter(engine, padded.width, std::move(depths)).apply(tapered);
  for (std::size_t y = 0; y < image.height; ++y) {
    for (std::size_t x = 0; x < image.width; ++x) {
      image.row(y)[x] -= static_cast<float>(gratings.row(y)[x] / (down.coverage[y] * across.coverage[x]));
    }
  }
}

}  // namespace phasor::image_filter
