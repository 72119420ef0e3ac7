#include <algorithm>

#include "ops/filter/image_filter.hpp"

// Streaks put their power on a line through zero frequency, which widens as they get shorter. The scene's own
// power there is taken from the bins to either side, and only the excess is removed, as a Wiener filter
// would. So broad shapes stay, and an image without streaks comes out nearly as it went in.
namespace phasor::image_filter {
namespace {

/// Fewer cycles across the image than this are the picture's own shapes.
constexpr double least_stripe_cycles = 3;
constexpr double stripe_rings_per_octave = 2;
/// The band reaches this many bins from the line, for streaks down to about a tenth of the image long,
constexpr double widest_stripe_band = 12;
/// and no further than this share of the frequency, which is 8.5 degrees.
constexpr double stripe_wedge = 0.15;
constexpr double narrowest_stripe_band = 1.25;
constexpr double lanes_per_bin = 2;
constexpr auto flank_lane = static_cast<std::size_t>(widest_stripe_band * lanes_per_bin) + 1;
/// The flanks reach this many times as far as the band.
constexpr double flank_reach = 3;
/// Scenes favour the vertical and the horizontal, so this much more power than the flanks' is no streak.
constexpr double natural_excess = 1.5;

struct StripeCell {
  double power = 0;
  double bins = 0;
};

/// Sorts the bins near the line into rings by frequency, and into lanes by distance from the line.
class StripeCells {
 public:
  StripeCells(const Canvas& image, const ImageFilterOptions& options)
      : height_(image.height),
        heading_(std::cos(*options.stripes_deg / degrees_per_radian) * options.pixel.x *
                     static_cast<double>(image.width),
                 std::sin(*options.stripes_deg / degrees_per_radian) * options.pixel.y *
                     static_cast<double>(image.height)),
        cells_({ring_of(std::hypot(image.height, image.width) + least_stripe_cycles) + 1, flank_lane + 1},
               {}) {
    heading_ /= std::abs(heading_);
  }

  void add(std::size_t y, std::size_t x, double power) {
    if (const auto place = place_of(y, x)) {
      StripeCell& cell = cells_.row(place->first)[place->second];
      cell = {cell.power + power, cell.bins + 1};
    }
  }

  double gain(std::size_t y, std::size_t x) const {
    const auto place = place_of(y, x);
    if (!place || place->second == flank_lane) return 1;
    const StripeCell& cell = cells_.row(place->first)[place->second];
    const StripeCell& flank = cells_.row(place->first)[flank_lane];
    if (cell.power == 0) return 1;
    const double scene = flank.power / std::max(flank.bins, 1.0);
    const double by_chance = natural_excess + 3 / std::sqrt(cell.bins);
    const double streaks = cell.power / cell.bins - by_chance * scene;
    return streaks > 0 ? scene / (scene + streaks) : 1;
  }

 private:
  static std::size_t ring_of(double cycles) {
    return static_cast<std::size_t>(stripe_rings_per_octave * std::log2(cycles / least_stripe_cycles));
  }

  std::optional<std::pair<std::size_t, std::size_t>> place_of(std::size_t y, std::size_t x) const {
    const std::complex<double> bin(static_cast<double>(x), static_cast<double>(signed_bin(y, height_)));
    const double distance = std::abs(times(bin, std::conj(heading_)).imag());
    if (distance > flank_reach * widest_stripe_band) return std::nullopt;
    const double cycles = std::abs(bin);
    const double band = std::clamp(stripe_wedge * cycles, narrowest_stripe_band, widest_stripe_band);
    if (cycles < least_stripe_cycles || distance > flank_reach * band) return std::nullopt;
    return std::pair(ring_of(cycles), distance > band
                                          ? flank_lane
                                          : static_cast<std::size_t>(std::lround(distance * lanes_per_bin)));
  }

  std::size_t height_;
  /// Of the line, in bins.
  std::complex<double> heading_;
  Array<StripeCell> cells_;
};

StripeCells measured_stripes(Engine& engine, const Canvas& image, const ImageFilterOptions& options) {
  // The jumps between opposite edges would draw lines of their own along both axes.
  const Array<float> smooth = SmoothComponent(engine, image.height, image.width).of(image);
  Array<Complex> bins({image.height, image.width / 2 + 1});
  RealFft<float>(engine, smooth.shape())
      .forward(
          [&](std::size_t y, float* out) {
            std::transform(image.row(y), image.row(y + 1), smooth.row(y), out, std::minus{});
          },
          bins);
  StripeCells cells(image, options);
  for (std::size_t y = 0; y < image.height; ++y) {
    for (std::size_t x = 0; x <= image.width / 2; ++x) cells.add(y, x, power_of(bins.row(y)[x]));
  }
  return cells;
}

}  // namespace

void remove_stripes(Engine& engine, const Canvas& image, const ImageFilterOptions& options) {
  const StripeCells cells = measured_stripes(engine, image, options);
  apply_periodic_gains(engine, image,
                       gains_of(engine.pool(), image.height, image.width,
                                [&](std::size_t y, std::size_t x) { return cells.gain(y, x); }));
}

}  // namespace phasor::image_filter
