#include "phasor/render/audio_spectrum_view.hpp"

#include "core/listener.hpp"
#include "phasor/text.hpp"
#include "render/views/signal_levels.hpp"

namespace phasor::render {
namespace {

/// Unasked, a figure marks this many tones, and a terminal lists this many.
constexpr std::size_t tones_marked = 8;
constexpr std::size_t tones_listed = 4;
/// More marks than these would hide the line.
constexpr std::size_t most_peaks_marked = 100;

class AudioSpectrumReport {
 public:
  AudioSpectrumReport(AudioSpectrum spectrum, SignalLegend legend, SpectrumView view)
      : spectrum_(std::move(spectrum)), legend_(std::move(legend)), view_(std::move(view)) {
    for (LevelScale& scale : legend_.scales) scale.is_iq = spectrum_.is_iq;
    if (view_.peaks == 0) return;
    legend_.require_one_unit();
    PeakOptions options = peak_options(view_.peaks);
    // What several channels have in common is reported once.
    std::vector<Code> reported;
    options.notify = [&](const Message& message) {
      if (std::ranges::find(reported, message.code) != reported.end()) return;
      reported.push_back(message.code);
      const Listener listener(view_);
      listener(message);
    };
    for (std::size_t channel = 0; channel < spectrum_.channels(); ++channel)
      std::ranges::copy(find_peaks(spectrum_, channel, options), std::back_inserter(peaks_));
  }

  io::Table table() const { return view_.peaks > 0 ? peak_table() : bin_table(); }

  Figure figure() const {
    Figure figure = spectrum_figure(spectrum_, legend_, view_.density);
    figure.subtitle = facts();
    if (spectrum_.smoothed_per_octave > 0) return figure;
    for (const AudioPeak& peak : view_.peaks > 0 ? distinct_tones(peaks_, spectrum_.bin_hz(),
                                                                  std::min(view_.peaks, most_peaks_marked))
                                                 : find_clear_tones(spectrum_, peak_options(tones_marked))) {
      figure.markers.push_back(spectrum_marker(figure, peak.channel, peak.frequency_hz,
                                               hertz_text(peak.frequency_hz, spectrum_.bin_hz())));
    }
    return figure;
  }

  std::vector<std::string> summary() const {
    std::vector<std::string> lines{legend_.title + ": " + facts()};
    if (view_.peaks > 0 || spectrum_.smoothed_per_octave > 0) return lines;
    for (const AudioPeak& peak : find_clear_tones(spectrum_, peak_options(tones_listed))) {
      lines.push_back("  " + hertz_text(peak.frequency_hz, spectrum_.bin_hz()) + " at " +
                      level_text(legend_, peak.channel, peak.power) +
                      (spectrum_.channels() > 1 ? " in " + series_name(legend_, peak.channel) : ""));
    }
    if (lines.size() == 1) lines.emplace_back("  no tone stands out");
    return lines;
  }

 private:
  PeakOptions peak_options(std::size_t count) const {
    return {count, legend_.style.min_frequency, legend_.style.max_frequency, legend_.weighting};
  }

  std::string facts() const { return (view_.of.empty() ? "" : view_.of + ", ") + spectrum_facts(spectrum_); }

  std::string column_name(std::size_t channel) const {
    const LevelScale scale = legend_.scale(channel);
    const std::string measure = !scale.is_linear() ? decibels_in_name(scale)
                                : view_.density    ? unit_in_name(scale.unit, 2)
                                                   : level_name(scale);
    return legend_.name(channel) + "_" + measure + (view_.density ? "_per_hz" : "");
  }

  io::Table bin_table() const {
    const Axis hertz = spectrum_.frequencies();
    io::Table table{hertz.count, {io::column_of("frequency_hz", hertz.values())}};
    for (std::size_t channel = 0; channel < spectrum_.channels(); ++channel)
      table.columns.push_back(
          number_column(column_name(channel), bin_levels(spectrum_, legend_, channel, view_.density)));
    return table;
  }

  io::Table peak_table() const {
    std::vector<std::uint64_t> channels;
    std::vector<double> hertz;
    std::vector<double> levels;
    for (const AudioPeak& peak : peaks_) {
      channels.push_back(legend_.number(peak.channel));
      hertz.push_back(peak.frequency_hz);
      levels.push_back(legend_.scale(peak.channel).level(peak.power));
    }
    return {peaks_.size(),
            {io::column_of("channel", channels),
             tone_frequency_column(hertz, spectrum_.is_iq, spectrum_.bin_hz()),
             number_column(level_name(legend_.scale(0)), levels)}};
  }

  AudioSpectrum spectrum_;
  SignalLegend legend_;
  SpectrumView view_;
  std::vector<AudioPeak> peaks_;
};

}  // namespace

Result view_of(AudioSpectrum spectrum, const SignalLegend& legend, const SpectrumView& view) {
  const auto report = std::make_shared<const AudioSpectrumReport>(std::move(spectrum), legend, view);
  return {.table = [report] { return report->table(); },
          .figure = [report] { return report->figure(); },
          .summary = [report] { return report->summary(); },
          .is_answer = view.peaks > 0};
}

}  // namespace phasor::render
