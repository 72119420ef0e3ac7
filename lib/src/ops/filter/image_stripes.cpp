#include <algorithm>

#include "ops/filter/image_filter.hpp"
#include "phasor/rfft2d.hpp"
#include "phasor/text.hpp"

// Streaks put their power on a line through zero frequency, which widens as they get shorter. The scene's own
// power there is judged by the bins to either side, and only the excess is removed, as a Wiener filter would.
// The scene's edges would drown faint streaks in that judgement, so it is made again and again on gradients
// that are clipped (Huber, "Robust estimation of a location parameter", 1964).
namespace phasor::image_filter {
namespace {

/// Fewer cycles across the plane than this are the picture's own shapes.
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
/// One cell in a thousand of a picture without streaks is this many standard deviations high.
constexpr double stripe_deviations = 3;
/// From one ring to the next slower one, the power of streaks rises by no more than this, as 1 / f² does.
constexpr double steepest_stripe_rise = 2;
constexpr int stripe_rounds = 12;
/// Of a working plane's values, which reach 1 or 2. Each round takes up to the limit from a streak, so a
/// picture without noise needs some. A higher one would take the scene's own strong lines too.
constexpr float least_slope_limit = 0.01F;

/// The bins near the line, sorted into rings by frequency and into lanes by distance from the line.
class StripeBand {
 public:
  StripeBand(std::size_t height, std::size_t width, const ImageFilterOptions& options) {
    const double angle = options.stripes_deg.value_or(0) / degrees_per_radian;
    std::complex<double> heading(std::cos(angle) * options.pixel.x * static_cast<double>(width),
                                 std::sin(angle) * options.pixel.y * static_cast<double>(height));
    heading /= std::abs(heading);
    const std::vector<double> down = curvatures(height);
    const std::vector<double> across = curvatures(width);
    for (std::size_t y = 0; y < height; ++y) {
      for (std::size_t x = 0; x <= width / 2; ++x) {
        const std::complex<double> bin(static_cast<double>(x), static_cast<double>(signed_bin(y, height)));
        const double distance = std::abs(times(bin, std::conj(heading)).imag());
        const double cycles = std::sqrt(power_of(bin));
        const double band = std::clamp(stripe_wedge * cycles, narrowest_stripe_band, widest_stripe_band);
        if (cycles < least_stripe_cycles || distance > flank_reach * band) continue;
        const auto ring =
            static_cast<std::size_t>(stripe_rings_per_octave * std::log2(cycles / least_stripe_cycles));
        const std::size_t lane = distance > band ? flank_lane : std::lround(distance * lanes_per_bin);
        rings_ = std::max(rings_, ring + 1);
        members_.push_back({y * (width / 2 + 1) + x, ring, lane, static_cast<float>(down[y] + across[x]), 0});
      }
    }
  }

  /// Takes the spectrum of the curvature that the streaks so far leave, and gives that of better streaks.
  /// Says whether there are any.
  bool improve(Array<Complex>& bins) {
    Array<Cell> cells({rings_, flank_lane + 1}, {});
    for (Member& member : members_) {
      member.streak += bins[member.offset] / member.curvature;
      Cell& cell = cells.row(member.ring)[member.lane];
      cell = {cell.power + power_of(member.streak), cell.bins + 1};
    }
    const Array<float> gains = gains_for(cells);
    std::ranges::fill(bins, Complex());
    for (Member& member : members_) {
      member.streak *= gains.row(member.ring)[member.lane];
      bins[member.offset] = member.streak;
    }
    return highest_of(gains) > 0;
  }

 private:
  struct Member {
    std::size_t offset;
    std::size_t ring;
    std::size_t lane;
    float curvature;
    Complex streak;
  };
  struct Cell {
    double power = 0;
    double bins = 0;
  };

  /// The share of each cell that is streaks. Slow rings have few bins and much of the scene's power, so there
  /// a small excess counts only as far as the next finer ring has streaks too.
  Array<float> gains_for(const Array<Cell>& cells) const {
    Array<float> gains(cells.shape(), 0);
    for (std::size_t lane = 0; lane < flank_lane; ++lane) {
      double finer_excess = 0;
      for (std::size_t ring = rings_; ring-- > 0;) {
        const Cell& cell = cells.row(ring)[lane];
        const Cell& flank = cells.row(ring)[flank_lane];
        if (cell.bins == 0) continue;
        const double flank_bins = std::max(flank.bins, 1.0);
        const double scene = flank.power / flank_bins;
        const double power = cell.power / cell.bins;
        // The logarithm of a mean of n powers has a variance of about 1 / n.
        const double chance = std::exp(stripe_deviations * std::sqrt(1 / cell.bins + 1 / flank_bins));
        double excess =
            std::max(0.0, power - (natural_excess + stripe_deviations / std::sqrt(cell.bins)) * scene);
        if (power < natural_excess * chance * scene)
          excess = std::min(excess, steepest_stripe_rise * finer_excess);
        if (excess > 0) gains.row(ring)[lane] = static_cast<float>(excess / (excess + scene));
        finer_excess = excess;
      }
    }
    return gains;
  }

  std::size_t rings_ = 0;
  std::vector<Member> members_;
};

/// The differences between neighbours in the image less its streaks. They are 0 across a border.
struct CleanSlopes {
  float at(std::size_t y, std::size_t x) const { return image.row(y)[x] - streaks.row(y)[x]; }
  float down(std::size_t y, std::size_t x) const {
    return y + 1 < image.height ? at(y + 1, x) - at(y, x) : 0;
  }
  float across(std::size_t y, std::size_t x) const {
    return x + 1 < image.width ? at(y, x + 1) - at(y, x) : 0;
  }

  const WorkingPlane& image;
  const Array<float>& streaks;
};

/// Slopes are clipped to their median, and raised to make up for the share that this holds back.
struct SlopeClip {
  explicit SlopeClip(const CleanSlopes& slopes) {
    std::vector<std::complex<float>> sampled;
    std::vector<float> sizes;
    for_each_sample(slopes.image.all().size(), [&](std::size_t offset) {
      const std::size_t y = offset / slopes.image.width;
      const std::size_t x = offset % slopes.image.width;
      sizes.push_back(std::abs(sampled.emplace_back(slopes.across(y, x), slopes.down(y, x))));
    });
    const auto samples = static_cast<float>(sampled.size());
    limit = std::max(least_slope_limit, percentile(sizes, 0.5));
    for (const std::complex<float> slope : sampled) {
      passed_across += std::abs(slope.real()) <= limit ? 1.0F / samples : 0;
      passed_down += std::abs(slope.imag()) <= limit ? 1.0F / samples : 0;
    }
  }

  float operator()(float slope) const { return std::clamp(slope, -limit, limit); }

  float limit = 0;
  float passed_down = 0;
  float passed_across = 0;
};

}  // namespace

void remove_stripes(Engine& engine, const WorkingPlane& image, const ImageFilterOptions& options) {
  const auto padded = [](std::size_t length) {
    return fast_length(length + static_cast<std::size_t>(stripe_padding * static_cast<double>(length)));
  };
  const std::size_t width = padded(image.width);
  Array<float> streaks({padded(image.height), width}, 0);
  Array<Complex> bins({streaks.shape()[0], width / 2 + 1});
  RealFft<float> fft(engine, streaks.shape());
  StripeBand band(streaks.shape()[0], width, options);
  const CleanSlopes slopes{image, streaks};

  for (int round = 0; round < stripe_rounds; ++round) {
    const SlopeClip clip(slopes);
    fft.forward(
        [&](std::size_t y, float* out) {
          std::fill_n(out, width, 0.0F);
          float left = 0;
          for (std::size_t x = 0; y < image.height && x < image.width; ++x) {
            const float above = y > 0 ? clip(slopes.down(y - 1, x)) : 0;
            const float right = clip(slopes.across(y, x));
            out[x] = (above - clip(slopes.down(y, x))) / clip.passed_down +
                     (std::exchange(left, right) - right) / clip.passed_across;
          }
        },
        bins);
    if (!band.improve(bins) && round == 0)
      return Listener(options).note("found no streaks to remove at " +
                                    rounded(options.stripes_deg.value_or(0)) + " degrees");
    fft.inverse(bins, streaks);
  }
  for_each_row(engine.pool(), image.height, image.width, [&](std::size_t y) {
    for (std::size_t x = 0; x < image.width; ++x) image.row(y)[x] = slopes.at(y, x);
  });
}

}  // namespace phasor::image_filter
