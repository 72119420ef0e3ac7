#include <algorithm>
#include <cmath>

#include "core/numeric.hpp"
#include "dsp/peak_fit.hpp"
#include "ops/spectrum/image_spectrum.hpp"

namespace phasor {
namespace {

struct PlaneBin {
  std::ptrdiff_t y;
  std::ptrdiff_t x;
};

class PeakFinder {
 public:
  explicit PeakFinder(const ImageSpectrum& spectrum)
      : spectrum_(spectrum),
        height_(static_cast<double>(spectrum.height)),
        width_(static_cast<double>(spectrum.width)),
        fit_(spectrum.window),
        wider_(std::max<std::ptrdiff_t>(0, std::lround(main_lobe_bins(spectrum.window)) - 3)),
        floor_(1e-4 * *std::ranges::max_element(spectrum.amplitude)) {}

  /// Local maxima, ranked by a cheap estimate of their prominence.
  std::vector<PlaneBin> candidates(std::size_t count, double min_frequency, double max_frequency) const {
    std::vector<std::pair<double, PlaneBin>> scored;
    for (std::size_t row = 0; row < spectrum_.height; ++row) {
      for (std::size_t column = 0; 2 * column <= spectrum_.width; ++column) {
        const PlaneBin bin{signed_bin(row, spectrum_.height), static_cast<std::ptrdiff_t>(column)};
        const bool is_twin = (column == 0 || 2 * column == spectrum_.width) && 2 * row > spectrum_.height;
        if (is_twin || spectrum_.amplitude.row(row)[column] <= floor_ || !is_local_maximum(bin)) continue;
        const ImagePeak peak = interpolated(bin);
        const double cycles =
            std::hypot(peak.fy * spectrum_.pixel.y * height_, peak.fx * spectrum_.pixel.x * width_);
        if (cycles < 2.95 || 1 / peak.period() < min_frequency || 1 / peak.period() > max_frequency) continue;
        double around = 0;
        for (const PlaneBin step :
             {PlaneBin{5, 2}, {2, -5}, {-5, -2}, {-2, 5}, {4, -4}, {-4, 4}, {4, 4}, {-4, -4}}) {
          around += at(bin.y + step.y, bin.x + step.x) / 8;
        }
        scored.emplace_back(peak.amplitude / std::max(around, floor_), bin);
      }
    }
    std::ranges::stable_sort(scored, std::greater{}, &std::pair<double, PlaneBin>::first);
    std::vector<PlaneBin> best;
    for (std::size_t i = 0; i < std::min(count, scored.size()); ++i) best.push_back(scored[i].second);
    return best;
  }

  ImagePeak measured(PlaneBin bin) const {
    ImagePeak peak = interpolated(bin);
    peak.prominence_db = 2 * power_to_db(peak.amplitude / std::max(surroundings(bin), floor_));
    return peak;
  }

 private:
  /// Any bin of the whole plane, undoing the halving of those that are their own conjugates.
  double at(std::ptrdiff_t y, std::ptrdiff_t x) const {
    std::size_t column = wrapped(x, spectrum_.width);
    const bool conjugate = 2 * column > spectrum_.width;
    if (conjugate) column = spectrum_.width - column;
    const std::size_t row = wrapped(conjugate ? -y : y, spectrum_.height);
    return spectrum_.amplitude.row(row)[column] * (is_own_twin(row, column) ? 2.0 : 1.0);
  }

  bool is_own_twin(std::size_t row, std::size_t column) const {
    return (column == 0 || 2 * column == spectrum_.width) && (row == 0 || 2 * row == spectrum_.height);
  }

  bool is_local_maximum(PlaneBin bin) const {
    const double centre = at(bin.y, bin.x);
    for (const PlaneBin step : {PlaneBin{0, 1}, {1, 0}, {1, 1}, {1, -1}}) {
      if ((step.y != 0 && spectrum_.height == 1) || (step.x != 0 && spectrum_.width == 1)) continue;
      if (at(bin.y + step.y, bin.x + step.x) > centre) return false;
      // Of two equal neighbours the first wins, unless the other is just its conjugate.
      const bool twins = wrapped(2 * bin.y - step.y, spectrum_.height) == 0 &&
                         wrapped(2 * bin.x - step.x, spectrum_.width) == 0;
      if (!twins && at(bin.y - step.y, bin.x - step.x) >= centre) return false;
    }
    return true;
  }

  ImagePeak interpolated(PlaneBin bin) const {
    const double centre = at(bin.y, bin.x);
    const PeakFit::Place down = fit_.place(at(bin.y - 1, bin.x), centre, at(bin.y + 1, bin.x));
    const PeakFit::Place across = fit_.place(at(bin.y, bin.x - 1), centre, at(bin.y, bin.x + 1));
    double y = static_cast<double>(bin.y) + down.offset;
    double x = static_cast<double>(bin.x) + across.offset;
    // Closer to an axis than the estimate can tell, the sign would flip the angle between 0 and 180.
    if (std::abs(y) < 0.02) y = 0;
    if (std::abs(x) < 0.02) x = 0;
    const double sign = y < 0 || (y == 0 && x < 0) ? -1 : 1;
    const double own = spectrum_.amplitude.row(wrapped(bin.y, spectrum_.height))[bin.x];
    return {sign * y / height_ / spectrum_.pixel.y + 0.0, sign * x / width_ / spectrum_.pixel.x + 0.0,
            own / down.response / across.response, 0};
  }

  /// The median of a ring, or the height of the ridge that the peak stands on. A straight edge draws a ridge
  /// through the origin, and the edge's bumps on it are no periodic pattern.
  double surroundings(PlaneBin bin) const {
    std::vector<double> ring;
    const std::ptrdiff_t inner = 4 + wider_;
    const std::ptrdiff_t outer = 7 + wider_;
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
    const auto shortest = static_cast<double>(2 * outer + 2);
    return std::max({percentile(ring, 0.5),
                     ridge(static_cast<double>(bin.y) / distance, static_cast<double>(bin.x) / distance),
                     height_ > shortest ? ridge(1, 0) : 0, width_ > shortest ? ridge(0, 1) : 0});
  }

  const ImageSpectrum& spectrum_;
  double height_;
  double width_;
  PeakFit fit_;
  /// How many bins further out the surroundings lie, to clear a wide window's lobe.
  std::ptrdiff_t wider_;
  /// Below this lies only rounding, which would give a clean image's peaks boundless prominence.
  double floor_;
};

}  // namespace

double ImagePeak::period() const { return 1 / std::hypot(fy, fx); }
double ImagePeak::angle_deg() const { return std::atan2(fy, fx) * degrees_per_radian; }

std::vector<ImagePeak> find_peaks(const ImageSpectrum& spectrum, std::size_t count, double min_frequency,
                                  double max_frequency) {
  if (spectrum.amplitude.size() == 0) return {};
  require_consistent(spectrum);
  const PeakFinder finder(spectrum);
  std::vector<ImagePeak> peaks;
  const std::size_t shortlist = 4 * std::min(count, spectrum.amplitude.size()) + 4000;
  for (const PlaneBin bin : finder.candidates(shortlist, min_frequency, max_frequency))
    peaks.push_back(finder.measured(bin));
  std::ranges::stable_sort(peaks, std::greater{}, &ImagePeak::prominence_db);
  peaks.resize(std::min(count, peaks.size()));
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

std::vector<ImagePeak> find_interference(const ImageSpectrum& spectrum) {
  // Fewer cycles than this are the picture's own shapes.
  constexpr double least_cycles = 8;
  std::vector<ImagePeak> peaks = find_peaks(spectrum, 200);
  std::erase_if(peaks, [&](const ImagePeak& peak) {
    return peak.prominence_db < significant_prominence_db ||
           std::hypot(peak.fy * spectrum.pixel.y * static_cast<double>(spectrum.height),
                      peak.fx * spectrum.pixel.x * static_cast<double>(spectrum.width)) < least_cycles;
  });
  return peaks;
}

}  // namespace phasor
