#include <numeric>

#include "core/listener.hpp"
#include "core/numeric.hpp"
#include "dsp/pixels.hpp"
#include "ops/resolution/curves.hpp"
#include "phasor/fft.hpp"
#include "phasor/image_lag.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// The images fade out over their outer eighths, or the borders that they share would correlate.
constexpr double unfaded_part = 0.75;
/// The smoothing reaches this share of the rings to each side.
constexpr double smoothing_reach = 1.0 / 12;
/// Chance exceeds this many standard deviations about once in 30,000 tries.
constexpr double significant_deviations = 4;

Array<Complex> faded_bins(Engine& engine, const ArrayView& image) {
  const Pixels pixels(image, value_range_of(engine.pool(), image));
  const auto fade = [](std::size_t index, std::size_t length) {
    return tukey_window(static_cast<double>(2 * index + 1) / static_cast<double>(length) - 1, unfaded_part);
  };
  std::vector<float> across(pixels.width());
  for (std::size_t x = 0; x < across.size(); ++x) across[x] = static_cast<float>(fade(x, across.size()));
  const RealFft<float> fft(engine, image.shape);
  Array<Complex> bins(fft.bin_shape());
  fft.forward(
      [&](std::size_t y, float* row) {
        pixels.read_row(y, row);
        const auto down = static_cast<float>(fade(y, pixels.height()));
        for (std::size_t x = 0; x < across.size(); ++x) row[x] *= down * across[x];
      },
      bins);
  return bins;
}

/// The sums over the bins of one ring.
struct RingSums {
  double cross = 0;
  /// The same with the shift between the images taken out.
  double registered_cross = 0;
  double power_a = 0;
  double power_b = 0;
  double bins = 0;

  double normalised(double sum) const {
    return power_a * power_b > 0 ? sum / std::sqrt(power_a * power_b) : 0;
  }
};

std::vector<RingSums> sum_rings(const Array<Complex>& a, const Array<Complex>& b, const Shape& shape,
                                const PixelSize& pixel, const Axis& rings, const ImageLag& lag) {
  const std::size_t columns = a.shape()[1];
  std::vector<std::complex<double>> turns(columns);
  for (std::size_t x = 0; x < columns; ++x)
    turns[x] = std::polar(1.0, -2 * pi * lag.dx * bin_frequency(x, shape[1]));
  std::vector<RingSums> sums(rings.count);
  for (std::size_t y = 0; y < shape[0]; ++y) {
    const double fy = bin_frequency(y, shape[0]);
    const std::complex<double> row_turn = std::polar(1.0, -2 * pi * lag.dy * fy);
    for (std::size_t x = 0; x < columns; ++x) {
      const double frequency = std::sqrt(square(fy / pixel.y) + square(bin_frequency(x, shape[1]) / pixel.x));
      const auto ring = static_cast<std::size_t>(std::lround(rings.index_of(frequency)));
      if (ring >= sums.size()) break;
      // The first column holds each bin's conjugate too.
      const double weight = x == 0 ? 0.5 : 1;
      const std::complex<double> of_a = a.row(y)[x];
      const std::complex<double> of_b = b.row(y)[x];
      const std::complex<double> cross = weight * times(of_a, std::conj(of_b));
      sums[ring].cross += cross.real();
      sums[ring].registered_cross += times(cross, times(row_turn, turns[x])).real();
      sums[ring].power_a += weight * power_of(of_a);
      sums[ring].power_b += weight * power_of(of_b);
      sums[ring].bins += weight;
    }
  }
  return sums;
}

std::size_t reach_of(std::size_t rings) {
  return std::max<std::size_t>(3, std::lround(smoothing_reach * static_cast<double>(rings)));
}

/// By a parabola around each ring, which follows the curve's bend where a mean would not.
std::vector<double> smoothed_rings(const std::vector<double>& curve, const std::vector<RingSums>& sums) {
  const std::size_t reach = reach_of(curve.size());
  std::vector<double> smoothed(curve.size());
  for (std::size_t ring = 0; ring < curve.size(); ++ring) {
    ParabolaFit fit;
    for (std::size_t other = ring - std::min(ring, reach); other < std::min(curve.size(), ring + reach + 1);
         ++other) {
      const double distance =
          (static_cast<double>(other) - static_cast<double>(ring)) / static_cast<double>(reach + 1);
      fit.add(distance, curve[other], sums[other].bins * (1 - square(distance)));
    }
    smoothed[ring] = std::min(1.0, fit.solve()[0]);
  }
  return smoothed;
}

/// The standard deviation that noise gives the mean correlation of these rings.
double chance_correlation(std::span<const RingSums> sums) {
  // Each bin is two numbers, and the fading makes neighbours alike.
  constexpr double independent_values_per_bin = 2 * unfaded_part;
  const double bins =
      std::transform_reduce(sums.begin(), sums.end(), 0.0, std::plus{}, std::mem_fn(&RingSums::bins));
  return 1 / std::sqrt(independent_values_per_bin * bins);
}

/// The first ring from which the smoothed curve is high beyond chance. The lowest rings hold too few bins to
/// tell.
std::size_t first_correlated_ring(const std::vector<double>& smoothed, const std::vector<RingSums>& sums) {
  const std::size_t reach = reach_of(sums.size());
  for (std::size_t ring = 1; ring < sums.size(); ++ring) {
    const auto around =
        std::span(sums).subspan(ring - std::min(ring, reach / 2)).first(std::min(reach, sums.size() - ring));
    if (smoothed[ring] > RingCorrelation::threshold + significant_deviations * chance_correlation(around))
      return ring;
  }
  return sums.size();
}

/// Finds where the curve falls below the threshold, and says where that is not the resolution.
double checked_fall(const RingCorrelation& result, const std::vector<RingSums>& sums, const ImageLag& lag,
                    const Listener& listener) {
  const std::size_t first = first_correlated_ring(result.smoothed, sums);
  const auto fall_of = [first](std::span<const double> curve, double level) {
    return static_cast<double>(first) + first_fall_below(curve.subspan(first), level);
  };
  const double fall = fall_of(result.smoothed, RingCorrelation::threshold);
  const auto moves_it = [fall](double other) {
    return !(std::abs(other / fall - 1) <= resolution_tolerance);
  };

  std::vector<double> registered(sums.size());
  std::ranges::transform(sums, registered.begin(),
                         [](const RingSums& ring) { return ring.normalised(ring.registered_cross); });
  registered = smoothed_rings(registered, sums);
  const double gain = std::reduce(registered.begin(), registered.end()) -
                      std::reduce(result.smoothed.begin(), result.smoothed.end());
  const bool is_turned = lag.doubt && lag.doubt->code == codes::turned_image;
  const bool has_fall = !std::isnan(fall) || first == sums.size();
  if (is_turned ||
      (!lag.doubt && has_fall && gain > 0 && moves_it(fall_of(registered, RingCorrelation::threshold)))) {
    listener.warn({codes::out_of_register,
                   "the images are out of register by " +
                       (is_turned ? "a turn" : rounded(std::hypot(lag.dy, lag.dx), 2) + " pixels") +
                       ", which makes the resolution read too coarse"});
    return fall;
  }
  if (first == sums.size()) {
    listener.warn("the images have no detail in common; give two exposures of one scene");
    return fall;
  }
  if (std::isnan(fall)) {
    listener.warn(
        "the correlation never falls below 1/7, so the pixels are too large for the detail or the images "
        "share their noise; "
        "give two separate exposures, at a higher magnification if they are");
    return fall;
  }

  // Well beyond the fall there is only noise, which must not correlate.
  constexpr double start_of_noise = 1.4;
  const std::size_t outer = std::max<std::size_t>(std::lround(start_of_noise * fall), sums.size() * 3 / 4);
  if (outer + reach_of(sums.size()) <= sums.size()) {
    const double shared = std::reduce(result.correlation.begin() + outer, result.correlation.end()) /
                          static_cast<double>(sums.size() - outer);
    const double level = RingCorrelation::threshold + shared * (1 - RingCorrelation::threshold);
    if (shared > significant_deviations * chance_correlation(std::span(sums).subspan(outer)) &&
        moves_it(fall_of(result.smoothed, level))) {
      listener.warn(
          "the images share part of their noise, such as a fixed pattern or lettering, which makes the "
          "resolution read too fine; "
          "correct or crop that");
      return fall;
    }
  }

  const std::size_t reach = std::min<std::size_t>(reach_of(sums.size()), std::lround(fall));
  const double noise = chance_correlation(std::span(sums).subspan(std::lround(fall) - reach, reach));
  const double doubt = std::abs(fall_of(result.smoothed, RingCorrelation::threshold + noise) / fall - 1);
  if (doubt > 1.5 * resolution_tolerance)
    listener.warn("noise leaves the resolution uncertain by about " + rounded(100 * doubt, 2) +
                  "%; give larger images");
  return fall;
}

}  // namespace

RingCorrelation ring_correlation(Engine& engine, const ArrayView& a, const ArrayView& b,
                                 const ResolutionOptions& options) {
  const PixelSize& pixel = options.pixel;
  require_measurable_plane(a, pixel);
  require_measurable_plane(b, pixel);
  if (a.shape != b.shape) {
    throw Error(ErrorKind::input, "the images are " + format_shape(a.shape) + " and " +
                                      format_shape(b.shape) + "; crop them to one size");
  }
  // Rings are a bin of the shorter side apart, so that each holds bins in every direction.
  const double extent =
      std::min(static_cast<double>(a.shape[0]) * pixel.y, static_cast<double>(a.shape[1]) * pixel.x);
  const auto count = static_cast<std::size_t>(extent / std::max(pixel.y, pixel.x) / 2 + 1.5);
  RingCorrelation result{{count, 0, 1, extent, sampling_of_pixels(1, pixel.unit).frequency_unit}, {}, {}};

  const ImageLag lag = find_image_lag(engine, a, b);
  const std::vector<RingSums> sums =
      sum_rings(faded_bins(engine, a), faded_bins(engine, b), a.shape, pixel, result.frequencies, lag);
  for (const RingSums& ring : sums) result.correlation.push_back(ring.normalised(ring.cross));
  // The means were taken out, and they say nothing of detail.
  result.correlation[0] = 1;
  result.smoothed = smoothed_rings(result.correlation, sums);
  result.resolution = 1 / result.frequencies.at(checked_fall(result, sums, lag, Listener(options)));
  return result;
}

}  // namespace phasor
