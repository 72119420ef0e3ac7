#include <optional>

#include "ops/spectrum/spectrum_faults.hpp"
#include "phasor/units.hpp"

namespace phasor {
namespace {

/// The outline of the spectrum has this many steps at most, each the median of at least so many bins.
constexpr std::size_t outline_steps = 1024;
constexpr double least_bins_per_step = 16;
/// A resampler's slope takes up to this share of its frequency. An encoder's is far steeper.
constexpr double cliff_width_share = 0.1;
/// A cliff falls this much further than the stretch before it does. A filter of the 8th order does not.
constexpr double least_cliff_db = 15;
/// The edge is where the level has fallen by this much, as a filter's cut-off is.
constexpr double cliff_edge_db = 6;
/// Whatever lies this far below the strongest bin may be its side lobes, or rounding.
constexpr double outline_range_db = 130;
/// A cliff needs some steps before it. The lowest is then at 3% of the range: 8 kHz audio in a file of 192
/// kHz.
constexpr std::size_t lowest_cliff_step = 32;
/// A cliff above this share of the range is the recording's own filter against aliasing.
constexpr double highest_cliff_share = 0.94;

/// Medians ignore tones, which say nothing about the band that they are in.
std::vector<double> outline_db(std::span<const double> power, std::size_t width) {
  const double strongest = std::ranges::max(power);
  std::vector<double> levels;
  for (std::size_t first = 0; first + width <= power.size(); first += width) {
    const double median = percentile(std::vector(&power[first], &power[first] + width), 0.5);
    levels.push_back(std::max(power_to_db(median / strongest), -outline_range_db));
  }
  return levels;
}

}  // namespace

double find_bandwidth(const PowerShares& shares, std::size_t channel) {
  const std::span<const double> power = shares.channel(channel);
  const Axis& hertz = shares.frequencies;
  const double highest = hertz.at(static_cast<double>(power.size() - 1));
  const std::size_t width =
      std::max(power.size() / outline_steps,
               static_cast<std::size_t>(least_bins_per_step * shares.resolution_hz / hertz.step()));
  const std::vector<double> levels = outline_db(power, width);
  const std::size_t steps = levels.size();
  std::vector<double> highest_from(levels);
  for (std::size_t step = steps; step-- > 1;)
    highest_from[step - 1] = std::max(highest_from[step - 1], highest_from[step]);
  const auto median = [&](std::size_t first, std::size_t end) {
    return percentile(std::vector(&levels[first], &levels[first] + (end - first)), 0.5);
  };

  // Going down from the top finds the last of several cliffs, and then the shoulder where it starts.
  std::optional<double> shoulder_db;
  for (std::size_t step = steps; step-- > lowest_cliff_step;) {
    // Every digital filter plunges towards half the rate, so the span shrinks there.
    const std::size_t span =
        std::min(static_cast<std::size_t>(std::ceil(cliff_width_share * static_cast<double>(step))),
                 (steps - step) / 2);
    if (span < 2) continue;
    const double before = median(step - span, step);
    const double earlier_fall = std::abs(median(step - 2 * span, step - span) - before);
    // The skirt of a lone tone falls steeply too, but has nothing below it.
    const bool is_broadband = median(step / 2, step) > highest_from[step + span] + least_cliff_db;
    if (is_broadband && before - highest_from[step + span] > least_cliff_db + 1.5 * earlier_fall) {
      shoulder_db = before;
    } else if (shoulder_db) {
      break;
    }
  }
  if (!shoulder_db) return highest;
  const auto edge =
      std::ranges::find_if(highest_from, [&](double level) { return level < *shoulder_db - cliff_edge_db; });
  const double edge_hz =
      hertz.at(static_cast<double>(static_cast<std::size_t>(edge - highest_from.begin()) * width));
  return edge_hz > highest_cliff_share * highest ? highest : edge_hz;
}

}  // namespace phasor
