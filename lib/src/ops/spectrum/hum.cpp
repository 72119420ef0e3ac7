#include <numeric>
#include <optional>
#include <tuple>

#include "dsp/tone_finder.hpp"
#include "ops/spectrum/spectrum_faults.hpp"

namespace phasor {
namespace {

/// Grids and generators stay within 1.5%. The nearest musical notes, 49.0 and 61.7 Hz, lie outside.
constexpr double mains_tolerance = 0.015;
constexpr std::size_t mains_harmonics = 8;
/// A coarser spectrum cannot tell the mains from its neighbours.
constexpr double coarsest_hum_resolution_hz = 5;
/// One frame of noise does not rise this far above its median. Averages vary less, but music's vary still.
constexpr double one_frame_prominence = 25;
constexpr double least_prominence = 8;
/// The rounding of a steady tone makes lines too, but they are weaker than this share of its power.
constexpr double least_hum_share = 1e-9;
/// In units of the resolution: a line's main lobe, and the neighbourhood that it is held against.
constexpr double line_reach = 2.5;
constexpr double floor_reach = 12;

struct HumLine {
  std::size_t harmonic;
  double mains_hz;
  /// Over the noise.
  double prominence;
};

/// The strongest line near a harmonic of the mains, at its centre of power, since the mains wander.
std::optional<HumLine> line_near(std::span<const double> power, const PowerShares& shares, double nominal_hz,
                                 std::size_t harmonic, double least_power) {
  const Axis& hertz = shares.frequencies;
  const double resolution = shares.resolution_hz / hertz.step();
  const double centre = hertz.index_of(nominal_hz * static_cast<double>(harmonic));
  const auto reach = static_cast<std::size_t>(std::ceil(line_reach * resolution));
  const auto first = static_cast<std::size_t>(centre * (1 - mains_tolerance));
  const auto last = static_cast<std::size_t>(centre * (1 + mains_tolerance)) + 1;
  if (first < reach || last + reach >= power.size()) return std::nullopt;
  const std::size_t peak = std::max_element(&power[first], &power[last] + 1) - power.data();
  if (power[peak] <= least_power ||
      power[peak] < std::ranges::max(power.subspan(peak - reach, 2 * reach + 1)))
    return std::nullopt;

  const double noise = median_around(power, peak, static_cast<std::size_t>(floor_reach * resolution));
  double sum = 0;
  double moment = 0;
  for (std::size_t bin = peak - reach; bin <= peak + reach; ++bin) {
    const double excess = std::max(0.0, power[bin] - noise);
    sum += excess;
    moment += excess * static_cast<double>(bin);
  }
  const double mains_hz = hertz.at(moment / sum) / static_cast<double>(harmonic);
  if (!(std::abs(mains_hz / nominal_hz - 1) <= mains_tolerance)) return std::nullopt;
  return HumLine{harmonic, mains_hz, power[peak] / std::max(noise, least_power / one_frame_prominence)};
}

}  // namespace

double find_hum(const PowerShares& shares, std::size_t channel, double averages) {
  if (shares.resolution_hz > coarsest_hum_resolution_hz) return 0;
  const std::span<const double> power = shares.channel(channel);
  const double least_power = least_hum_share * std::accumulate(power.begin() + 1, power.end(), 0.0);
  const double threshold = std::max(least_prominence, one_frame_prominence / std::sqrt(averages));
  double best_hz = 0;
  double best_score = 0;
  for (const double nominal_hz : {50.0, 60.0}) {
    std::vector<HumLine> lines;
    for (std::size_t harmonic = 1; harmonic <= mains_harmonics; ++harmonic) {
      const auto line = line_near(power, shares, nominal_hz, harmonic, least_power);
      if (line && line->prominence > threshold) lines.push_back(*line);
    }
    for (const HumLine& line : lines) {
      double score = 0;
      double weight_sum = 0;
      double weighted_hz = 0;
      std::size_t spacing = 0;
      std::size_t agreeing = 0;
      for (const HumLine& other : lines) {
        const auto lower = static_cast<double>(std::min(line.harmonic, other.harmonic));
        if (std::abs(other.mains_hz - line.mains_hz) > shares.resolution_hz / (4 * lower)) continue;
        const double weight = other.prominence * square(static_cast<double>(other.harmonic));
        score += std::log(other.prominence);
        weight_sum += weight;
        weighted_hz += weight * other.mains_hz;
        spacing = std::gcd(spacing, other.harmonic);
        ++agreeing;
      }
      // Without its fundamental, hum is a buzz at the mains' frequency or at twice that. One line is any
      // tone.
      const bool is_hum = line.harmonic == 1 || (agreeing > 1 && spacing <= 2);
      if (is_hum && score > best_score)
        std::tie(best_hz, best_score) = std::pair(weighted_hz / weight_sum, score);
    }
  }
  return best_hz;
}

}  // namespace phasor
