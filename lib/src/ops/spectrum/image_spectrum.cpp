#include "ops/spectrum/image_spectrum.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "core/numeric.hpp"
#include "dsp/fft_sizes.hpp"
#include "dsp/pixels.hpp"
#include "ops/fft/planes.hpp"
#include "phasor/fft.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// Amplitudes are float32. The weak ones lie 140 dB below the pixels, and sums lie above them.
constexpr double least_spectrum_spread = 1e7 * FLT_TRUE_MIN;
constexpr double most_spectrum_spread = FLT_MAX / 1e3;

/// The slopes of the least-squares plane, per pixel down and across. On a grid they are independent.
std::pair<double, double> slopes_of(ThreadPool& pool, const Pixels& image) {
  const auto from_centre = [](std::size_t index, std::size_t length) {
    return static_cast<double>(index) - static_cast<double>(length - 1) / 2;
  };
  std::vector<double> down(image.height());
  std::vector<double> across(image.height());
  for_each_row(pool, image.height(), image.width(), [&](std::size_t y) {
    std::vector<double> line(image.width());
    image.read_row(y, line.data());
    down[y] = from_centre(y, image.height()) * std::accumulate(line.begin(), line.end(), 0.0);
    across[y] =
        sum_in_lanes(line.size(), [&](std::size_t x) { return from_centre(x, line.size()) * line[x]; });
  });
  const auto slope = [&](const std::vector<double>& moments, std::size_t length) {
    const double spread = static_cast<double>(image.area()) * (square(static_cast<double>(length)) - 1) / 12;
    return length > 1 ? std::accumulate(moments.begin(), moments.end(), 0.0) / spread : 0;
  };
  return {slope(down, image.height()), slope(across, image.width())};
}

void require_spectrum_range(const ValueRange& range) {
  const double spread = range.highest - range.lowest;
  if (spread == 0 || (spread >= least_spectrum_spread && spread <= most_spectrum_spread)) return;
  throw Error(ErrorKind::input, "its values span " + rounded(spread, 2) + ", which is too " +
                                    (spread < 1 ? "small" : "large") +
                                    " for single precision; scale the data");
}

/// Rings are a bin of the coarser axis apart, and there are none yet. The step is 0 for a single pixel.
RadialProfile empty_rings(const ImageSpectrum& spectrum) {
  require_consistent(spectrum);
  return {
      std::max(spectrum.height > 1 ? spectrum.fy().step() : 0, spectrum.width > 1 ? spectrum.fx().step() : 0),
      {},
      spectrum.fx().unit};
}

/// Calls visit(offset, radius, twins) for each bin, with its distance from zero frequency in steps, and the
/// number of bins in the whole plane that it stands for.
template <class Visit>
void for_each_ring_bin(const ImageSpectrum& spectrum, double step, const Visit& visit) {
  const std::vector<double> fx = spectrum.fx().values();
  std::size_t offset = 0;
  for (const double fy : spectrum.fy().values()) {
    for (std::size_t x = 0; x < fx.size(); ++x)
      visit(offset++, std::sqrt(fy * fy + fx[x] * fx[x]) / step,
            x == 0 || 2 * x == spectrum.width ? 1.0 : 2.0);
  }
}

}  // namespace

void require_positive(const PixelSize& pixel) {
  if (!(pixel.y > 0 && pixel.x > 0 && std::isfinite(pixel.y + pixel.x)))
    throw Error(ErrorKind::usage, "a pixel size must be above 0");
}

void require_consistent(const ImageSpectrum& spectrum) {
  require_positive(spectrum.pixel);
  if (spectrum.height * spectrum.width == 0 ||
      spectrum.amplitude.shape() != Shape{spectrum.height, spectrum.width / 2 + 1})
    throw Error(ErrorKind::usage, "the amplitudes are not those of an image of " +
                                      format_shape({spectrum.height, spectrum.width}));
}

ImageSpectrumAverage::ImageSpectrumAverage(Engine& engine, const PixelSize& pixel,
                                           const ImageSpectrumOptions& options)
    : engine_(engine), remove_plane_(options.remove_plane), sum_{{}, 0, 0, pixel, options.window} {
  require_positive(pixel);
}

void ImageSpectrumAverage::add(const ArrayView& image) {
  require_samples(image);
  require_finite(image);
  const Planes size = planes_of(image.shape);
  if (planes_ == 0) {
    require_memory(bytes_needed(engine_, ImageSpectrumOptions{}, size.height, size.width));
    sum_.height = size.height;
    sum_.width = size.width;
    sum_.amplitude = Array<float>({size.height, size.bins()}, 0);
  } else if (size.height != sum_.height || size.width != sum_.width) {
    throw Error(ErrorKind::input, "is " + format_shape({size.height, size.width}) +
                                      " but the images before it are " +
                                      format_shape({sum_.height, sum_.width}));
  }
  for (std::size_t index = 0; index < size.count; ++index) add_plane(plane_of(image, index));
}

void ImageSpectrumAverage::add_plane(const ArrayView& plane) {
  const ValueRange range = value_range_of(engine_.pool(), plane);
  require_spectrum_range(range);
  const Pixels image(plane, range);
  const auto slopes = remove_plane_ ? slopes_of(engine_.pool(), image) : std::pair(0.0, 0.0);
  const std::vector<double> down = make_window(sum_.window, image.height());
  const std::vector<double> across = make_window(sum_.window, image.width());
  std::vector<double> tilt(image.width());
  for (std::size_t x = 0; x < tilt.size(); ++x)
    tilt[x] = slopes.second * (static_cast<double>(x) - static_cast<double>(tilt.size() - 1) / 2);
  Array<Complex> bins(sum_.amplitude.shape());
  RealFft<float>(engine_, plane.shape)
      .forward(
          [&](std::size_t y, float* out) {
            const double level =
                slopes.first * (static_cast<double>(y) - static_cast<double>(down.size() - 1) / 2);
            std::array<double, pixel_block> run;
            for (std::size_t start = 0; start < tilt.size(); start += run.size()) {
              const std::size_t count = std::min(run.size(), tilt.size() - start);
              image.read(y, start, count, run.data());
              for (std::size_t x = start; x < start + count; ++x)
                out[x] = static_cast<float>((run[x - start] - level - tilt[x]) * down[y] * across[x]);
            }
          },
          bins);
  const double gain = 2 / std::accumulate(down.begin(), down.end(), 0.0) /
                      std::accumulate(across.begin(), across.end(), 0.0) / image.scale();
  const std::size_t count = bins.shape()[1];
  for_each_row(engine_.pool(), image.height(), count, [&](std::size_t y) {
    float* sums = sum_.amplitude.row(y);
    const Complex* row = bins.row(y);
    for (std::size_t x = 0; x < count; ++x)
      sums[x] = static_cast<float>(std::sqrt(square<double>(sums[x]) + power_of(row[x]) * square(gain)));
  });
  ++planes_;
}

ImageSpectrum ImageSpectrumAverage::finish() {
  if (planes_ == 0) require_samples({});
  ImageSpectrum mean{std::move(sum_.amplitude), sum_.height, sum_.width, sum_.pixel, sum_.window};
  const float share = 1 / std::sqrt(static_cast<float>(std::exchange(planes_, 0)));
  for (float& value : mean.amplitude) value *= share;
  for_each_lone_bin(mean.height, mean.width,
                    [&](std::size_t y, std::size_t x) { mean.amplitude.row(y)[x] /= 2; });
  return mean;
}

ImageSpectrum image_spectrum(Engine& engine, const ArrayView& image, const PixelSize& pixel,
                             const ImageSpectrumOptions& options) {
  ImageSpectrumAverage average(engine, pixel, options);
  average.add(image);
  return average.finish();
}

double bytes_needed(const Engine& engine, const ImageSpectrumOptions&, std::size_t height,
                    std::size_t width) {
  // The amplitudes, and beside them either the bins or the densities.
  const std::size_t bins = width / 2 + 1;
  return static_cast<double>(height) * static_cast<double>(bins) * (sizeof(float) + sizeof(Complex)) +
         plan_bytes({1, height, width}, sizeof(float), engine.pool().size());
}

double density_per_squared_amplitude(const ImageSpectrum& spectrum) {
  const double bin_area = noise_bandwidth_bins(spectrum.window, spectrum.height) * spectrum.fy().step() *
                          noise_bandwidth_bins(spectrum.window, spectrum.width) * spectrum.fx().step();
  // A grating's amplitude is split between a bin and its twin.
  return 1 / (4 * bin_area);
}

Array<double> power_density(const ImageSpectrum& spectrum) {
  require_consistent(spectrum);
  if (spectrum.height == 1 || spectrum.width == 1)
    throw Error(ErrorKind::input, codes::density_of_line,
                "is a single line, so it has no density over a plane");
  const double gain = density_per_squared_amplitude(spectrum);
  Array<double> density(spectrum.amplitude.shape());
  std::ranges::transform(spectrum.amplitude, density.begin(),
                         [=](double amplitude) { return square(amplitude) * gain; });
  for_each_lone_bin(spectrum.height, spectrum.width,
                    [&](std::size_t y, std::size_t x) { density.row(y)[x] *= 4; });
  return density;
}

RadialProfile radial_profile(const ImageSpectrum& spectrum) {
  RadialProfile profile = empty_rings(spectrum);
  if (profile.step == 0) return {1, {0}, profile.frequency_unit};
  const double nyquist = std::min(spectrum.height > 1 ? spectrum.down().rate : HUGE_VAL,
                                  spectrum.width > 1 ? spectrum.across().rate : HUGE_VAL) /
                         2;
  constexpr double rounding = 1e-9;
  profile.power.resize(static_cast<std::size_t>(nyquist / profile.step + rounding) + 1);
  std::vector<double> counts(profile.power.size());
  for_each_ring_bin(spectrum, profile.step, [&](std::size_t offset, double radius, double twins) {
    const auto ring = static_cast<std::size_t>(std::lround(radius));
    if (ring >= counts.size()) return;
    profile.power[ring] += twins * square<double>(spectrum.amplitude[offset]);
    counts[ring] += twins;
  });
  for (std::size_t ring = 0; ring < counts.size(); ++ring) profile.power[ring] /= std::max(counts[ring], 1.0);
  return profile;
}

// Sharing each bin between the two nearest rings gives every ring very nearly its true area, so a flat
// spectrum reads flat and the total is kept as well.
RadialProfile radial_density(const ImageSpectrum& spectrum) {
  const Array<double> density = power_density(spectrum);
  RadialProfile profile = empty_rings(spectrum);
  const double bin_area = spectrum.fy().step() / profile.step * spectrum.fx().step() / profile.step;
  for_each_ring_bin(spectrum, profile.step, [&](std::size_t offset, double radius, double twins) {
    const auto inner = static_cast<std::size_t>(radius);
    if (inner + 2 > profile.power.size()) profile.power.resize(inner + 2);
    const double power = twins * density[offset] * bin_area;
    const double outward = radius - static_cast<double>(inner);
    profile.power[inner] += (1 - outward) * power;
    profile.power[inner + 1] += outward * power;
  });
  for (std::size_t ring = 1; ring < profile.power.size(); ++ring)
    profile.power[ring] /= 2 * pi * static_cast<double>(ring);
  profile.power[0] /= pi / 3;  // the volume of a cone of radius and height 1
  return profile;
}

}  // namespace phasor
