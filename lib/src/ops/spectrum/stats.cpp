#include "phasor/signal_stats.hpp"

#include <bit>
#include <numeric>
#include <optional>
#include <tuple>

#include "dsp/tone_finder.hpp"
#include "ops/spectrum/even_spectrum.hpp"
#include "ops/spectrum/level_meter.hpp"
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
/// A filter's slope grows by less than this factor from one stretch to the next.
constexpr double slope_allowance = 1.5;
/// The edge is where the level has fallen by this much, as a filter's cut-off is.
constexpr double cliff_edge_db = 6;
/// Whatever lies this far below the strongest bin may be its side lobes, or rounding.
constexpr double outline_range_db = 130;
/// The skirts of a tone that is cut off take up to this part of the outline.
constexpr std::size_t steps_per_skirt = 40;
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
  // A strong tone's skirts span several steps. A running median removes them, and keeps a cliff where it is.
  std::vector<double> smooth(levels.size());
  for (std::size_t step = 0; step < levels.size(); ++step)
    smooth[step] = median_around(levels, step, levels.size() / steps_per_skirt);
  return smooth;
}

/// Where broadband sound ends in a cliff, or else the highest frequency.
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
    // No median is above the highest level.
    if (!shoulder_db && highest_from[step - span] - highest_from[step + span] <= least_cliff_db) continue;
    const double before = median(step - span, step);
    const double earlier_fall = std::abs(median(step - 2 * span, step - span) - before);
    // The skirt of a lone tone falls steeply too, but has nothing below it.
    const auto is_broadband = [&] {
      return median(step / 2, step) > highest_from[step + span] + least_cliff_db;
    };
    if (before - highest_from[step + span] > least_cliff_db + slope_allowance * earlier_fall &&
        is_broadband()) {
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

/// The frequency of the mains, or 0. `averages` is the number of frames that the shares were taken over.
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

/// Bins of about a hertz part hum from the noise around it, and follow the weighting curves down to 10 Hz.
std::size_t stats_frame(double rate) {
  return std::bit_ceil(static_cast<std::size_t>(std::clamp(rate, 0x1p12, 0x1p20)));
}

}  // namespace

struct StatsMeter::State {
  State(Engine& engine, const SignalFormat& its_format, const StatsOptions& options)
      : format(its_format),
        weighting(options.weighting),
        spectrum(engine, format, stats_frame(format.rate), Detrend::none),
        levels(engine, format, options) {}

  SignalFormat format;
  Weighting weighting;
  EvenSpectrum spectrum;
  LevelMeter levels;
};

StatsMeter::StatsMeter(Engine& engine, const SignalFormat& format, const StatsOptions& options) {
  require_valid(format);
  if (!(options.lowest < options.highest))
    throw Error(ErrorKind::usage, "the ends of a range of samples must rise");
  state_ = std::make_unique<State>(engine, as_real(format), options);
}

StatsMeter::~StatsMeter() = default;

void StatsMeter::add(const ArrayView& block) {
  state_->levels.add(block);
  state_->spectrum.add(block);
}

std::vector<ChannelStats> StatsMeter::finish() {
  State& state = *state_;
  std::vector<ChannelStats> stats = state.levels.finish();
  for (ChannelStats& channel : stats) channel.bandwidth_hz = state.format.rate / 2;
  if (state.spectrum.samples() == 0) return stats;

  // Only a weighted level needs every sample to count alike.
  constexpr std::uint64_t enough_frames = 4;
  const bool needs_ends =
      state.weighting != Weighting::none || state.spectrum.samples() < enough_frames * state.spectrum.frame();
  PowerShares shares = state.spectrum.finish(Faintness::least_in_squares, needs_ends);
  const double averages = std::max(
      1.0, static_cast<double>(state.spectrum.samples()) / static_cast<double>(state.spectrum.frame()));
  for (std::size_t channel = 0; channel < stats.size(); ++channel) {
    stats[channel].bandwidth_hz = find_bandwidth(shares, channel);
    stats[channel].hum_hz = find_hum(shares, channel, averages);
  }
  if (state.weighting == Weighting::none) return stats;
  shares.apply(state.weighting);
  for (std::size_t channel = 0; channel < stats.size(); ++channel)
    stats[channel].power = std::accumulate(shares.power.row(channel), shares.power.row(channel + 1), 0.0);
  return stats;
}

double bytes_needed(const Engine& engine, const StatsOptions&, const SignalFormat& format,
                    std::optional<std::uint64_t> frames) {
  require_valid(format);
  const std::uint64_t samples = frames.value_or(long_stream);
  return SampleCensus::bytes_for(format, samples) +
         EvenSpectrum::bytes_for(engine, as_real(format), stats_frame(format.rate), samples);
}

}  // namespace phasor
