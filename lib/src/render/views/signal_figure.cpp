#include "core/numeric.hpp"
#include "phasor/render/frequencies.hpp"
#include "phasor/text.hpp"
#include "render/views/signal_levels.hpp"

namespace phasor::render {
namespace {

/// A figure spans at least this, so that flat noise does not look wild, and at most this.
constexpr double narrowest_range_db = 40;
constexpr double widest_range_db = 180;

std::vector<std::string> units_of(const SignalLegend& legend) {
  std::vector<std::string> units;
  for (const LevelScale& scale : legend.scales) {
    if (std::ranges::find(units, scale.unit) == units.end()) units.push_back(scale.unit);
  }
  return units;
}

}  // namespace

std::string level_label(const SignalLegend& legend, bool density) {
  const LevelScale scale = legend.scale(0);
  const std::string weighted = weighting_text(legend.weighting);
  if (!scale.is_linear())
    return "Level" + weighted + (scale.is_spl ? " (dB SPL" : " (dBFS") + (density ? "/Hz)" : ")");
  std::vector<std::string> units = units_of(legend);
  for (std::string& unit : units) {
    if (density && unit.find_first_of("/^ *") != std::string::npos) unit.insert(0, "(").append(")");
    if (density) unit += "^2/Hz";
  }
  return (density ? "Density" : "RMS") + weighted + " (" + joined(units, ", ") + ")";
}

std::string series_name(const SignalLegend& legend, std::size_t channel) {
  const bool has_name = channel < legend.labels.size() && !legend.labels[channel].name.empty();
  const std::string name = has_name ? legend.labels[channel].name : legend.name(channel);
  return units_of(legend).size() > 1 ? name + " (" + legend.scale(channel).unit + ")" : name;
}

Scale level_scale(std::vector<double> levels, const SignalLegend& legend, bool density) {
  const bool is_linear = legend.scale(0).is_linear();
  const double db_per_decade = density ? 10 : 20;
  // Linear levels have no floor of their own, so silence is given one below all that a double holds.
  const double silence = is_linear ? -300 * db_per_decade : lowest_db;
  for (double& level : levels) {
    if (is_linear) level = level > 0 ? db_per_decade * std::log10(level) : silence;
  }
  const double loudest = std::ranges::max(levels);
  const double top = loudest > silence ? 10 * std::ceil(loudest / 10 + 0.7) : 0;
  const double quiet = 10 * std::floor(percentile(std::move(levels), 0.02) / 10 - 0.3);
  const double bottom = legend.style.range_db
                            ? top - *legend.style.range_db
                            : std::clamp(quiet, top - widest_range_db, top - narrowest_range_db);
  if (!is_linear) return {bottom, top, level_label(legend, density)};
  const auto linear = [&](double decibels) {
    return std::pow(10, std::max(decibels, silence) / db_per_decade);
  };
  return {linear(bottom), linear(top), level_label(legend, density), true};
}

Scale signal_frequency_scale(const Style& style, double lowest, double highest, double bin_hz, bool is_iq) {
  if (!is_iq) return limited_scale(style, bin_hz, highest);
  const double from = std::max(lowest, style.min_frequency);
  const double to = std::min(highest, style.max_frequency);
  if (from >= to) {
    throw Error(ErrorKind::input, codes::empty_frequency_range,
                "holds frequencies only from " + rounded(lowest, 12) + " to " + rounded(highest, 12) + " Hz");
  }
  if (style.log_frequency && from <= 0)
    throw Error(ErrorKind::input, codes::negative_frequencies,
                "has negative frequencies, which a logarithmic scale cannot show");
  return frequency_scale(from, to, style.log_frequency);
}

std::vector<double> bin_levels(const AudioSpectrum& spectrum, const SignalLegend& legend, std::size_t channel,
                               bool density) {
  const std::span<const double> power = spectrum.channel(channel);
  const Axis hertz = spectrum.frequencies();
  LevelScale scale = legend.scale(channel);
  scale.is_iq = spectrum.is_iq;
  const double bandwidth = density ? spectrum.noise_bandwidth_hz() : 1;
  std::vector<double> levels(power.size());
  for (std::size_t bin = 0; bin < levels.size(); ++bin) {
    const double weighted = power[bin] * weighting_gain(legend.weighting, hertz.at(static_cast<double>(bin)));
    levels[bin] = density ? scale.density(weighted / bandwidth) : scale.level(weighted);
  }
  return levels;
}

Figure spectrum_figure(const AudioSpectrum& spectrum, const SignalLegend& legend, bool density) {
  const Axis hertz = spectrum.frequencies();
  Figure figure{legend.title, spectrum_facts(spectrum),
                signal_frequency_scale(legend.style, spectrum.centre_hz - spectrum.rate / 2,
                                       spectrum.centre_hz + spectrum.rate / 2, hertz.step(), spectrum.is_iq)};
  std::vector<double> shown;
  for (std::size_t channel = 0; channel < spectrum.channels(); ++channel) {
    figure.series.push_back({series_name(legend, channel), hertz.origin(), hertz.step(),
                             bin_levels(spectrum, legend, channel, density)});
    for (std::size_t bin = 0; bin < hertz.count; ++bin) {
      const double at = hertz.at(static_cast<double>(bin));
      if (at >= figure.x.from - hertz.step() && at <= figure.x.to + hertz.step())
        shown.push_back(figure.series.back().values[bin]);
    }
  }
  if (shown.empty()) throw Error(ErrorKind::usage, "the spectrum has no channel to draw");
  figure.y = level_scale(std::move(shown), legend, density);
  return figure;
}

Marker spectrum_marker(const Figure& figure, std::size_t channel, double hertz, std::string label) {
  const Series& line = figure.series[channel];
  const auto bin = static_cast<std::size_t>(std::max(0.0, std::round((hertz - line.first_x) / line.step_x)));
  return {{hertz, line.values[std::min(bin, line.values.size() - 1)]}, std::move(label)};
}

std::string spectrum_facts(const AudioSpectrum& spectrum) {
  return duration_text(spectrum.samples, spectrum.rate) + ", " +
         (spectrum.is_iq ? "I/Q" : counted(spectrum.channels(), "channel")) + ", bins of " +
         rounded(spectrum.bin_hz(), 3) + " Hz" + (spectrum.is_held ? ", highest frame" : "") +
         smoothing_text(spectrum.smoothed_per_octave);
}

}  // namespace phasor::render
