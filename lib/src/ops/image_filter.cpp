#include <cmath>

#include "core/numeric.hpp"
#include "core/text.hpp"
#include "ops/planes.hpp"
#include "phasor/error.hpp"
#include "phasor/filter.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor {
namespace {

/// One plane, filtered in place.
struct Canvas {
  float* pixels;
  std::size_t height;
  std::size_t width;

  float* row(std::size_t y) const { return pixels + y * width; }
  ArrayView view() const { return {pixels, ElementType::float32, {height, width}}; }
};

/// Multiplies the spectrum of `rows` by gain(y, x), and transforms back.
template <class Gain>
Array<float> with_gains(Engine& engine, const Planes& plane, const RowSource<float>& rows, const Gain& gain) {
  Array<Complex> bins = forward_planes(engine, plane, rows);
  const double scale = 1 / static_cast<double>(plane.height * plane.width);
  engine.pool().for_ranges(plane.height, ThreadPool::grain_for(plane.width),
                           [&](std::size_t begin, std::size_t end) {
                             for (std::size_t y = begin; y < end; ++y) {
                               for (std::size_t x = 0; x < plane.bins(); ++x)
                                 bins.row(y)[x] *= static_cast<float>(gain(y, x) * scale);
                             }
                           });
  return inverse_planes(engine, plane, std::move(bins));
}

/// An axis with its mirror image appended, as far as the filter reaches from either end.
std::vector<std::size_t> mirrored_axis(std::size_t length, double reach) {
  const auto wanted = static_cast<std::size_t>(std::min(2 * reach, static_cast<double>(length)));
  const std::size_t total = std::min(fast_length(length + wanted), 2 * length);
  std::vector<std::size_t> sources(total);
  for (std::size_t i = 0; i < total; ++i) {
    sources[i] = i < length ? i : 2 * i < length + total ? 2 * length - 1 - i : total - 1 - i;
  }
  return sources;
}

/// The response of a second-order Butterworth filter run both ways: it rings by only 3%.
void apply_cutoffs(Engine& engine, const Canvas& image, const ImageFilterOptions& options) {
  const double lowest = options.highpass > 0 && (options.lowpass == 0 || options.highpass < options.lowpass)
                            ? options.highpass
                            : options.lowpass;
  const auto down = mirrored_axis(image.height, 8 + 3 / (lowest * options.pixel.y));
  const auto across = mirrored_axis(image.width, 8 + 3 / (lowest * options.pixel.x));
  const Planes padded{1, down.size(), across.size()};
  const auto extended = [&](std::size_t y, float* out) {
    for (std::size_t x = 0; x < padded.width; ++x) out[x] = image.row(down[y])[across[x]];
  };
  const Array<float> filtered =
      with_gains(engine, padded, {nullptr, 0, extended}, [&](std::size_t y, std::size_t x) {
        const double squared = square(bin_frequency(y, padded.height) / options.pixel.y) +
                               square(bin_frequency(x, padded.width) / options.pixel.x);
        const auto below = [squared](double cutoff) { return 1 / (1 + square(squared / square(cutoff))); };
        return (options.lowpass > 0 ? below(options.lowpass) : 1) *
               (options.highpass > 0 ? 1 - below(options.highpass) : 1);
      });
  for (std::size_t y = 0; y < image.height; ++y) std::copy_n(filtered.row(y), image.width, image.row(y));
}

/// One axis of a notch. Gratings are measured through a taper, which keeps the picture's own borders out of
/// the notch; dividing by the taper as the notch blurs it then restores their full strength up to the border.
struct NotchAxis {
  NotchAxis(std::size_t length, double lowest_frequency)
      : sigma(std::min(std::max(0.005, 1.0 / static_cast<double>(length)), lowest_frequency / 5)),
        padded(length == 1 ? 1
                           : fast_length(length + static_cast<std::size_t>(std::min(
                                                      4.5 * blur(), 8.0 * static_cast<double>(length))))),
        taper(length),
        coverage(length) {
    const double ramp = std::min(3 / lowest_frequency, static_cast<double>(length) / 2);
    for (std::size_t i = 0; i < length; ++i) {
      const double inset = static_cast<double>(std::min(i, length - 1 - i)) + 0.5;
      taper[i] = square(std::sin(pi / 2 * std::min(1.0, inset / ramp)));
    }
    const auto reach = static_cast<std::size_t>(std::min(5 * blur(), static_cast<double>(length)));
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
      if (std::abs(distance) < 5) depths.emplace_back(bin, std::exp(-square(distance) / 2));
    }
    return depths;
  }

  double sigma;  ///< cycles per pixel
  std::size_t padded;
  std::vector<double> taper;
  std::vector<double> coverage;
};

void apply_notches(Engine& engine, const Canvas& image, const ImageFilterOptions& options) {
  double lowest = 1;
  for (const auto& notch : options.notches)
    lowest = std::min(lowest, std::hypot(notch.fy * options.pixel.y, notch.fx * options.pixel.x));
  const NotchAxis down(image.height, lowest);
  const NotchAxis across(image.width, lowest);
  const Planes padded{1, down.padded, across.padded};
  Array<float> kept({padded.height, padded.bins()}, 1);
  for (const auto& notch : options.notches) {
    for (const double sign : {1, -1}) {
      const auto columns = across.profile(sign * notch.fx * options.pixel.x, padded.bins());
      for (const auto& [y, row_depth] : down.profile(sign * notch.fy * options.pixel.y, padded.height)) {
        // The deeper notch counts where two meet, as a grating at the Nyquist frequency meets its twin.
        for (const auto& [x, depth] : columns)
          kept.row(y)[x] = std::min(kept.row(y)[x], static_cast<float>(1 - row_depth * depth));
      }
    }
  }
  const auto tapered = [&](std::size_t y, float* out) {
    std::fill_n(out, padded.width, 0.0F);
    for (std::size_t x = 0; y < image.height && x < image.width; ++x) {
      out[x] = static_cast<float>(image.row(y)[x] * down.taper[y] * across.taper[x]);
    }
  };
  const Array<float> gratings = with_gains(engine, padded, {nullptr, 0, tapered},
                                           [&](std::size_t y, std::size_t x) { return 1 - kept.row(y)[x]; });
  for (std::size_t y = 0; y < image.height; ++y) {
    for (std::size_t x = 0; x < image.width; ++x) {
      image.row(y)[x] -= static_cast<float>(gratings.row(y)[x] / (down.coverage[y] * across.coverage[x]));
    }
  }
}

/// The smoothest image that has the same jumps between opposite edges (Moisan's decomposition).
Array<float> smooth_component(Engine& engine, const Array<float>& image) {
  const Planes plane = planes_of(image.shape());
  const auto jumps = [&](std::size_t y, float* out) {
    const float* opposite = y == 0 || y + 1 == plane.height ? image.row(plane.height - 1 - y) : image.row(y);
    for (std::size_t x = 0; x < plane.width; ++x) out[x] = opposite[x] - image.row(y)[x];
    const float jump = image.row(y)[plane.width - 1] - image.row(y)[0];
    out[0] += jump;
    out[plane.width - 1] -= jump;
  };
  const auto curvature = [](std::size_t length) {
    std::vector<double> values(length);
    for (std::size_t bin = 0; bin < length; ++bin)
      values[bin] = -4 * square(std::sin(pi * bin_frequency(bin, length)));
    return values;
  };
  const std::vector<double> down = curvature(plane.height);
  const std::vector<double> across = curvature(plane.width);
  return with_gains(engine, plane, {nullptr, 0, jumps},
                    [&](std::size_t y, std::size_t x) { return y + x == 0 ? 0 : 1 / (down[y] + across[x]); });
}

/// A mask's bins are those of the unpadded image, so the jumps between edges are set aside instead.
void apply_mask(Engine& engine, const Canvas& image, const Array<float>& mask) {
  const Planes plane{1, image.height, image.width};
  const auto gain = [&](std::size_t y, std::size_t x) {
    const auto index = [](std::size_t bin, std::size_t length) { return (length / 2 + bin) % length; };
    return std::min(mask.row(index(y, plane.height))[index(x, plane.width)],
                    mask.row(index(plane.height - y, plane.height))[index(plane.width - x, plane.width)]);
  };
  // A grating adds jumps of its own, so they are measured again as it disappears.
  Array<float> result(image.view());
  Array<float> smooth;
  for (int round = 0; round < 3; ++round) {
    smooth = smooth_component(engine, result);
    const auto periodic = [&](std::size_t y, float* out) {
      for (std::size_t x = 0; x < plane.width; ++x) out[x] = image.row(y)[x] - smooth.row(y)[x];
    };
    result = with_gains(engine, plane, {nullptr, 0, periodic}, gain);
    for (std::size_t i = 0; i < result.size(); ++i) result[i] += smooth[i];
  }
  const float slowest = (gain(1 % plane.height, 0) + gain(0, 1 % plane.width)) / 2;
  for (std::size_t i = 0; i < result.size(); ++i) image.pixels[i] = result[i] - (1 - slowest) * smooth[i];
}

void check_options(const Planes& planes, const ImageFilterOptions& options) {
  if (options.mask && options.mask->shape != Shape{planes.height, planes.width}) {
    throw Error(ErrorKind::input, "is " + format_shape({planes.height, planes.width}) + " but the mask is " +
                                      format_shape(options.mask->shape) +
                                      "; paint the mask on this image's rfft2d picture");
  }
  const double highest = std::hypot(0.5 / options.pixel.y, 0.5 / options.pixel.x);
  const std::string unit = " cycles per " + options.pixel.unit;
  if (std::min(options.lowpass, options.highpass) < 0 ||
      std::max(options.lowpass, options.highpass) > highest) {
    throw Error(ErrorKind::input,
                "holds frequencies only up to " + rounded(highest) + unit + "; choose a lower cut-off");
  }
  for (const auto& notch : options.notches) {
    const double fy = std::abs(notch.fy * options.pixel.y);
    const double fx = std::abs(notch.fx * options.pixel.x);
    const double cycles =
        std::hypot(fy * static_cast<double>(planes.height), fx * static_cast<double>(planes.width));
    if (fy < 0.51 && fx < 0.51 && cycles >= 1) continue;
    throw Error(ErrorKind::input, "cannot hold a grating at " + rounded(notch.fy) + "," + rounded(notch.fx) +
                                      unit + "; take the frequencies from phasor spectrum --peaks");
  }
}

}  // namespace

Array<float> filter_image(Engine& engine, const ArrayView& image, const ImageFilterOptions& options) {
  const Planes planes = planes_of(image.shape);
  check_options(planes, options);
  require_float_range(image, 1e12);
  const Array<float> mask = options.mask ? Array<float>(*options.mask) : Array<float>();
  Array<float> result(image);
  const std::size_t size = planes.height * planes.width;
  for (std::size_t index = 0; index < planes.count; ++index) {
    const Canvas plane{result.data() + index * size, planes.height, planes.width};
    const auto shift = [&](double by) {
      for (std::size_t i = 0; i < size; ++i) plane.pixels[i] = static_cast<float>(plane.pixels[i] + by);
    };
    const double mean = mean_of(plane.view());
    shift(-mean);
    if (!options.notches.empty()) apply_notches(engine, plane, options);
    if (options.mask) apply_mask(engine, plane, mask);
    if (options.lowpass > 0 || options.highpass > 0) apply_cutoffs(engine, plane, options);
    shift(mean - mean_of(plane.view()));
  }
  return result;
}

}  // namespace phasor
