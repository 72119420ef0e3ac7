#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/listener.hpp"
#include "core/numeric.hpp"
#include "dsp/peak_fit.hpp"
#include "ops/spectrum/image_spectrum.hpp"
#include "phasor/text.hpp"

// An even grating gives a peak as narrow as the window's lobe. One that is small or bent gives a broad peak,
// which is narrow in a coarser copy of the spectrum. So each copy is searched in the same way.
namespace phasor {
namespace {

/// Three cycles across the image, less the error of a fit. Slower waves cannot be told from shading.
constexpr double least_peak_cycles = 2.95;
/// A peak's surroundings lie this many bins from it, clear of a Hann window's lobe.
constexpr std::ptrdiff_t ring_inner = 4;
constexpr std::ptrdiff_t ring_outer = 7;
constexpr std::ptrdiff_t ring_span = 2 * ring_outer + 2;
/// Of the highest amplitude. Below it lies rounding, which would give a clean peak boundless prominence.
constexpr double amplitude_floor_share = 1e-4;

struct PlaneBin {
  std::ptrdiff_t y;
  std::ptrdiff_t x;
};

/// Reads a half spectrum as the whole plane. The amplitudes must outlive it.
struct WholePlane {
  /// Any bin, undoing the halving of those that are their own conjugates.
  double at(std::ptrdiff_t y, std::ptrdiff_t x) const {
    std::size_t column = wrapped(x, width);
    const bool conjugate = 2 * column > width;
    if (conjugate) column = width - column;
    const std::size_t row = wrapped(conjugate ? -y : y, height);
    const bool is_own_twin = (column == 0 || 2 * column == width) && (row == 0 || 2 * row == height);
    return amplitude.row(row)[column] * (is_own_twin ? 2.0 : 1.0);
  }

  bool is_local_maximum(PlaneBin bin) const {
    const double centre = at(bin.y, bin.x);
    for (const PlaneBin step : {PlaneBin{0, 1}, {1, 0}, {1, 1}, {1, -1}}) {
      if ((step.y != 0 && height == 1) || (step.x != 0 && width == 1)) continue;
      if (at(bin.y + step.y, bin.x + step.x) > centre) return false;
      // Of two equal neighbours the first wins, unless the other is just its conjugate.
      const bool twins = wrapped(2 * bin.y - step.y, height) == 0 && wrapped(2 * bin.x - step.x, width) == 0;
      if (!twins && at(bin.y - step.y, bin.x - step.x) >= centre) return false;
    }
    return true;
  }

  /// Up to `count` local maxima above `floor`, by a cheap estimate of their prominence.
  template <class Wanted>
  std::vector<PlaneBin> candidates(std::size_t count, double floor, const Wanted& is_wanted) const {
    constexpr std::array<PlaneBin, 8> around{
        {{5, 2}, {2, -5}, {-5, -2}, {-2, 5}, {4, -4}, {-4, 4}, {4, 4}, {-4, -4}}};
    std::vector<std::pair<double, PlaneBin>> scored;
    for (std::size_t row = 0; row < height; ++row) {
      for (std::size_t column = 0; 2 * column <= width; ++column) {
        const PlaneBin bin{signed_bin(row, height), static_cast<std::ptrdiff_t>(column)};
        const bool is_twin = (column == 0 || 2 * column == width) && 2 * row > height;
        if (is_twin || amplitude.row(row)[column] <= floor || !is_local_maximum(bin) || !is_wanted(bin))
          continue;
        double mean = 0;
        for (const PlaneBin step : around) mean += at(bin.y + step.y, bin.x + step.x) / around.size();
        scored.emplace_back(amplitude.row(row)[column] / std::max(mean, floor), bin);
      }
    }
    std::ranges::stable_sort(scored, std::greater{}, &std::pair<double, PlaneBin>::first);
    std::vector<PlaneBin> best;
    for (std::size_t i = 0; i < std::min(count, scored.size()); ++i) best.push_back(scored[i].second);
    return best;
  }

  /// The median of a ring that lies `wider` bins further out than usual, or the height of the ridge that the
  /// peak stands on. A straight edge draws a ridge through the origin, and bumps on it are no periodic
  /// pattern.
  double surroundings(PlaneBin bin, std::ptrdiff_t wider) const {
    std::vector<double> ring;
    const std::ptrdiff_t inner = ring_inner + wider;
    const std::ptrdiff_t outer = ring_outer + wider;
    for (std::ptrdiff_t y = -outer; y <= outer; ++y) {
      for (std::ptrdiff_t x = -outer; x <= outer; ++x) {
        if (y * y + x * x >= inner * inner && y * y + x * x <= outer * outer + 1)
          ring.push_back(at(bin.y + y, bin.x + x));
      }
    }
    const auto ridge = [&](double dy, double dx) {
      std::vector<double> line;
      for (std::ptrdiff_t bins = inner; bins <= outer + 1; ++bins) {
        for (const double step : {static_cast<double>(-bins), static_cast<double>(bins)})
          line.push_back(at(bin.y + std::lround(step * dy), bin.x + std::lround(step * dx)));
      }
      return percentile(line, 0.5);
    };
    const double distance = std::hypot(bin.y, bin.x);
    // Along a short axis, the steps would come round to the peak itself.
    const bool is_tall = height > static_cast<std::size_t>(ring_span + 2 * wider);
    const bool is_wide = width > static_cast<std::size_t>(ring_span + 2 * wider);
    return std::max(
        {percentile(ring, 0.5),
         ridge(static_cast<double>(bin.y) / distance, static_cast<double>(bin.x) / distance),
         is_tall ? ridge(1, 0) : 0, is_wide ? ridge(0, 1) : 0,
         is_tall && is_wide && distance < static_cast<double>(outer) ? circle_median(distance) : 0});
  }

  /// Near zero frequency a picture's spectrum falls steeply, so only other directions are a fair comparison.
  double circle_median(double radius) const {
    constexpr int directions = 16;
    std::vector<double> circle;
    for (int i = 0; i < directions; ++i) {
      const std::complex<double> place = std::polar(radius, pi * i / directions);
      circle.push_back(at(std::lround(place.imag()), std::lround(place.real())));
    }
    return percentile(circle, 0.5);
  }

  /// Every other bin, with the mean power around it. The weights are 1, 2, 1 along each axis.
  Array<float> halved() const {
    Array<float> coarse({height / 2, width / 4 + 1});
    for (std::size_t row = 0; row < height / 2; ++row) {
      const std::ptrdiff_t y = 2 * signed_bin(row, height / 2);
      const auto power = [&](std::ptrdiff_t x) {
        return square(at(y - 1, x)) + 2 * square(at(y, x)) + square(at(y + 1, x));
      };
      double before = power(-1);
      for (std::ptrdiff_t x = 0; x <= static_cast<std::ptrdiff_t>(width / 4); ++x) {
        const double after = power(2 * x + 1);
        coarse.row(row)[x] =
            static_cast<float>(std::sqrt(std::exchange(before, after) + 2 * power(2 * x) + after) / 4);
      }
    }
    return coarse;
  }

  const Array<float>& amplitude;
  std::size_t height;
  std::size_t width;
};

struct FoundPeak {
  ImagePeak peak;
  /// In bins, as x + iy.
  std::complex<double> place;
  /// How many bins a broad peak reaches; 0 for that of an even grating.
  double radius;
};

class PeakFinder {
 public:
  PeakFinder(const ImageSpectrum& spectrum, double min_frequency, double max_frequency)
      : spectrum_(spectrum),
        plane_{spectrum.amplitude, spectrum.height, spectrum.width},
        fit_(spectrum.window),
        lobe_(std::max<std::ptrdiff_t>(ring_inner - 1, std::lround(main_lobe_bins(spectrum.window)))),
        floor_(amplitude_floor_share * *std::ranges::max_element(spectrum.amplitude)),
        min_frequency_(min_frequency),
        max_frequency_(max_frequency) {}

  /// At least the `count` most prominent, the most prominent first.
  std::vector<FoundPeak> narrow_peaks(std::size_t count) const {
    // The cheap ranking puts many bumps on ridges first.
    const std::size_t shortlist = 4 * std::min(count, spectrum_.amplitude.size()) + 4000;
    std::vector<FoundPeak> peaks;
    for (const PlaneBin bin :
         plane_.candidates(shortlist, floor_, [&](PlaneBin one) { return is_wanted(fitted(one)); })) {
      FoundPeak& found = peaks.emplace_back(fitted(bin));
      found.peak.prominence_db =
          prominence_db(found.peak.amplitude, plane_.surroundings(bin, lobe_ + 1 - ring_inner));
    }
    return ranked(std::move(peaks));
  }

  /// Adds the broad peaks that are beyond chance, in place of the less prominent bumps on them.
  std::vector<FoundPeak> with_broad_peaks(std::vector<FoundPeak> peaks) const {
    constexpr std::size_t shortlist = 200;
    const double chance = chance_prominence_db(spectrum_);
    Array<float> coarse;
    for (std::size_t scale = 2; std::min(plane_.height, plane_.width) / scale > 2 * ring_span; scale *= 2) {
      coarse = WholePlane{scale > 2 ? coarse : plane_.amplitude, 2 * plane_.height / scale,
                          2 * plane_.width / scale}
                   .halved();
      const WholePlane plane{coarse, plane_.height / scale, plane_.width / scale};
      for (const PlaneBin bin : plane.candidates(
               shortlist, floor_, [](PlaneBin one) { return std::hypot(one.y, one.x) >= ring_inner; })) {
        const double prominence = prominence_db(plane.at(bin.y, bin.x), plane.surroundings(bin, 0));
        std::optional<FoundPeak> found =
            prominence >= chance ? broad_peak(bin, static_cast<std::ptrdiff_t>(scale)) : std::nullopt;
        if (!found || !is_wanted(*found)) continue;
        found->peak.prominence_db = prominence;
        const auto is_within = [&](const FoundPeak& other) {
          return std::min(power_of(other.place - found->place), power_of(other.place + found->place)) <=
                 square(found->radius);
        };
        if (std::ranges::any_of(peaks, [&](const FoundPeak& other) {
              return other.peak.prominence_db > prominence && is_within(other);
            }))
          continue;
        std::erase_if(peaks, is_within);
        peaks.push_back(*found);
      }
    }
    return ranked(std::move(peaks));
  }

  /// Whether much of a peak's power lies in a skirt that a notch does not reach.
  bool has_skirt(const FoundPeak& found) const {
    // In cycles per pixel, and no less than the window's lobe.
    constexpr double notch_radius = 0.008;
    constexpr double least_skirt_share = 0.2;
    const auto reach = [&](std::size_t length) {
      return std::max(notch_radius * static_cast<double>(length), main_lobe_bins(spectrum_.window));
    };
    const double down = reach(plane_.height);
    const double across = reach(plane_.width);
    // Within one radius, from there to three, and from there to four.
    std::array<std::vector<double>, 3> zones;
    for (auto y = std::lround(-4 * down); y <= std::lround(4 * down); ++y) {
      for (auto x = std::lround(-4 * across); x <= std::lround(4 * across); ++x) {
        const double radii = std::hypot(static_cast<double>(y) / down, static_cast<double>(x) / across);
        if (radii <= 4)
          zones[radii <= 1   ? 0
                : radii <= 3 ? 1
                             : 2]
              .push_back(square(
                  plane_.at(std::lround(found.place.imag()) + y, std::lround(found.place.real()) + x)));
      }
    }
    const auto sum = [&](std::size_t zone) { return std::reduce(zones[zone].begin(), zones[zone].end()); };
    const double background = sum(2) / static_cast<double>(zones[2].size());
    return sum(1) - background * static_cast<double>(zones[1].size()) > least_skirt_share * sum(0);
  }

 private:
  static std::vector<FoundPeak> ranked(std::vector<FoundPeak> peaks) {
    std::ranges::stable_sort(peaks, std::greater{},
                             [](const FoundPeak& found) { return found.peak.prominence_db; });
    return peaks;
  }

  double prominence_db(double amplitude, double surroundings) const {
    return 2 * power_to_db(amplitude / std::max(surroundings, floor_));
  }

  bool is_wanted(const FoundPeak& found) const {
    const double frequency = 1 / found.peak.period();
    return power_of(found.place) >= square(least_peak_cycles) && frequency >= min_frequency_ &&
           frequency <= max_frequency_;
  }

  FoundPeak peak_at(std::complex<double> place, double amplitude, double radius) const {
    // Closer to an axis than the estimate can tell, the sign would flip the angle between 0 and 180.
    constexpr double least_offset = 0.02;
    const double y = std::abs(place.imag()) < least_offset ? 0 : place.imag();
    const double x = std::abs(place.real()) < least_offset ? 0 : place.real();
    const double sign = y < 0 || (y == 0 && x < 0) ? -1 : 1;
    return {{sign * y / static_cast<double>(plane_.height) / spectrum_.pixel.y + 0.0,
             sign * x / static_cast<double>(plane_.width) / spectrum_.pixel.x + 0.0, amplitude, 0},
            place,
            radius};
  }

  FoundPeak fitted(PlaneBin bin) const {
    const auto [y, x] = bin;
    const PeakFit::Place down = fit_.place(plane_.at(y - 1, x), plane_.at(y, x), plane_.at(y + 1, x));
    const PeakFit::Place across = fit_.place(plane_.at(y, x - 1), plane_.at(y, x), plane_.at(y, x + 1));
    return peak_at({static_cast<double>(x) + across.offset, static_cast<double>(y) + down.offset},
                   spectrum_.amplitude.row(wrapped(y, plane_.height))[x] / down.response / across.response,
                   0);
  }

  /// The centroid of the power around a coarse bin, with the amplitude of an even grating of the same power.
  /// There is none if one even grating explains most of that power.
  std::optional<FoundPeak> broad_peak(PlaneBin coarse, std::ptrdiff_t scale) const {
    // Nearer to zero frequency, the picture's own shapes would pull the centroid.
    const std::ptrdiff_t radius =
        std::min<std::ptrdiff_t>(ring_inner - 1, std::lround(std::hypot(coarse.y, coarse.x) / 3)) * scale;
    double power = 0;
    std::complex<double> moment = 0;
    double highest = 0;
    for (std::ptrdiff_t y = -radius; y <= radius; ++y) {
      for (std::ptrdiff_t x = -radius; x <= radius; ++x) {
        const double own = y * y + x * x <= radius * radius
                               ? square(plane_.at(coarse.y * scale + y, coarse.x * scale + x))
                               : 0;
        power += own;
        moment += own * std::complex<double>(static_cast<double>(coarse.x * scale + x),
                                             static_cast<double>(coarse.y * scale + y));
        highest = std::max(highest, own);
      }
    }
    // The highest bin of an even grating falls short of its amplitude by at most the scalloping of both axes.
    const double amplitude = std::sqrt(power / lobe_area_);
    if (std::sqrt(2 * highest) > amplitude * square(fit_.lowest_response())) return std::nullopt;
    return peak_at(moment / power, amplitude, static_cast<double>(radius + scale));
  }

  const ImageSpectrum& spectrum_;
  WholePlane plane_;
  PeakFit fit_;
  /// The bins that the window's lobe reaches, or that a Hann window's does with its first side lobe.
  std::ptrdiff_t lobe_;
  double lobe_area_ = noise_bandwidth_bins(spectrum_.window, plane_.height) *
                      noise_bandwidth_bins(spectrum_.window, plane_.width);
  double floor_;
  double min_frequency_;
  double max_frequency_;
};

}  // namespace

double ImagePeak::period() const { return 1 / std::hypot(fy, fx); }
double ImagePeak::angle_deg() const { return std::atan2(fy, fx) * degrees_per_radian; }

std::vector<ImagePeak> find_peaks(const ImageSpectrum& spectrum, std::size_t count, double min_frequency,
                                  double max_frequency) {
  if (spectrum.amplitude.size() == 0) return {};
  require_consistent(spectrum);
  const PeakFinder finder(spectrum, min_frequency, max_frequency);
  std::vector<ImagePeak> peaks;
  for (const FoundPeak& found : finder.with_broad_peaks(finder.narrow_peaks(count))) {
    if (peaks.size() < count) peaks.push_back(found.peak);
  }
  return peaks;
}

double chance_prominence_db(const ImageSpectrum& spectrum) {
  // The power of noise exceeds t times its median in one bin of 2^t.
  constexpr double false_alarms = 1e-3;
  // A peak between bins is raised for what the window loses there, and its surroundings are only estimated.
  constexpr double allowance_db = 1.5;
  return power_to_db(std::log2(static_cast<double>(spectrum.amplitude.size() + 1) / false_alarms)) +
         allowance_db;
}

std::vector<ImagePeak> find_interference(const ImageSpectrum& spectrum, const Notify& notify) {
  // A fine screen with all of its harmonics has fewer.
  constexpr std::size_t most_gratings = 200;
  if (spectrum.amplitude.size() == 0) return {};
  require_consistent(spectrum);
  const PeakFinder finder(spectrum, 0, HUGE_VAL);
  const std::vector<FoundPeak> narrow = finder.narrow_peaks(most_gratings);
  std::vector<ImagePeak> peaks;
  for (const FoundPeak& found : narrow) {
    if (found.peak.prominence_db >= significant_prominence_db && peaks.size() < most_gratings)
      peaks.push_back(found.peak);
  }
  if (!notify) return peaks;
  // The test of fit is on the strongest pattern that is beyond chance.
  std::vector<FoundPeak> patterns = finder.with_broad_peaks(narrow);
  std::erase_if(patterns, [chance = chance_prominence_db(spectrum)](const FoundPeak& found) {
    return found.peak.prominence_db < chance;
  });
  if (patterns.empty()) return peaks;
  const FoundPeak strongest =
      std::ranges::max(patterns, {}, [](const FoundPeak& found) { return found.peak.amplitude; });
  const bool is_faint = strongest.peak.prominence_db < significant_prominence_db;
  if (is_faint || strongest.radius > 0 || finder.has_skirt(strongest)) {
    Listener(notify).warn({codes::uneven_pattern,
                           "a pattern with a period of " + rounded(strongest.peak.period(), 3) + " " +
                               spectrum.pixel.unit +
                               (is_faint ? " stands out too little to be sure of, so it stays"
                                         : " is too small or too uneven for a notch, so much of it stays")});
  }
  return peaks;
}

}  // namespace phasor
