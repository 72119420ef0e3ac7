#include "ops/spectrum/image_spectrum.hpp"

#include <cfloat>
#include <cmath>
#include <numeric>

#include "core/numeric.hpp"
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
    across[y] = lane_sum(line.size(), [&](std::size_t x) { return from_centre(x, line.size()) * line[x]; });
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
    require_memory(image_spectrum_bytes * static_cast<double>(size.height * size.width));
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
            std::array<double, 512> run;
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

}  // namespace phasor
