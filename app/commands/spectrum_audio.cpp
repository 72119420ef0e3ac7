#include <cmath>

#include "commands/spectrum_audio.hpp"
#include "core/numeric.hpp"
#include "phasor/render/frequencies.hpp"

namespace phasor::app {
namespace {

std::string tenths(double value) { return rounded(std::round(value * 10) / 10, 8); }
std::string hertz_of(const AudioPeak& peak) {
  return rounded(peak.frequency_hz, peak.frequency_hz < 1000 ? 4 : 5) + " Hz";
}

class AudioReport {
 public:
  AudioReport(const Job& job, AudioSpectrum spectrum, const SpectrumFlags& request)
      : job_(job),
        settings_(job.settings.style),
        spectrum_(std::move(spectrum)),
        request_(request),
        channels_(spectrum_.power.shape()[0]) {
    const auto& chosen = job.settings.channel;
    first_channel_ = chosen && chosen->mode == io::ChannelChoice::index ? chosen->number : 0;
  }

  io::Table levels() const {
    const std::size_t bins = spectrum_.power.shape()[1];
    std::vector<double> hertz = Sampling{spectrum_.rate}.half_spectrum(spectrum_.frame).values();
    io::Table table{bins, {io::column_of("frequency_hz", std::move(hertz))}};
    for (const render::Series& line : series()) {
      table.columns.push_back(io::column_of(line.name + (request_.density ? "_dbfs_per_hz" : "_dbfs"),
                                            std::vector<float>(line.values.begin(), line.values.end())));
    }
    return table;
  }

  io::Table peak_table() const {
    std::vector<std::uint64_t> channel;
    std::vector<float> hertz;
    std::vector<float> level;
    for (const AudioPeak& peak : peaks(request_.peaks)) {
      channel.push_back(first_channel_ + peak.channel);
      hertz.push_back(static_cast<float>(peak.frequency_hz));
      level.push_back(static_cast<float>(peak.level_dbfs));
    }
    return {channel.size(),
            {io::column_of("channel", channel), io::column_of("frequency_hz", hertz),
             io::column_of("level_dbfs", level)}};
  }

  render::Figure figure() const {
    const render::Scale x = render::limited_scale(settings_, spectrum_.bin_hz(), spectrum_.rate / 2);
    render::Figure figure =
        render::line_figure(x, request_.density ? "Level (dBFS/Hz)" : "Level (dBFS)", series());
    std::vector<double> shown;
    for (const render::Series& line : figure.series) {
      for (std::size_t bin = 0; bin < line.values.size(); ++bin) {
        const double hertz = line.step_x * static_cast<double>(bin);
        if (hertz > x.from - line.step_x && hertz < x.to + line.step_x) shown.push_back(line.values[bin]);
      }
    }
    const double loudest = std::ranges::max(shown);
    const double top = loudest > lowest_db ? 10 * std::ceil(loudest / 10 + 0.7) : 0;
    const double bottom =
        std::clamp(10 * std::floor(percentile(shown, 0.02) / 10 - 0.3), top - 150, top - 40);
    figure.y.from = settings_.range_db ? top - *settings_.range_db : bottom;
    figure.y.to = top;
    for (const AudioPeak& peak : notable_peaks(request_.peaks > 0 ? request_.peaks : 8)) {
      const double drawn =
          figure.series[peak.channel].values[std::lround(peak.frequency_hz / spectrum_.bin_hz())];
      figure.markers.push_back({{peak.frequency_hz, drawn}, hertz_of(peak)});
    }
    figure.title = job_.name();
    figure.subtitle = facts();
    return figure;
  }

  std::vector<std::string> summary() const {
    std::vector<std::string> lines{job_.name() + ": " + facts()};
    if (request_.peaks > 0) return lines;
    for (const AudioPeak& peak : notable_peaks(4)) {
      lines.push_back("  " + hertz_of(peak) + " at " + tenths(peak.level_dbfs) + " dBFS" +
                      (channels_ > 1 ? " in ch" + std::to_string(peak.channel) : ""));
    }
    if (lines.size() == 1) lines.emplace_back("  no tone stands out");
    return lines;
  }

 private:
  std::string facts() const {
    return rounded(static_cast<double>(spectrum_.samples) / spectrum_.rate) + " s at " +
           rounded(spectrum_.rate, 8) + " Hz, " + counted(channels_, "channel") + ", bins of " +
           rounded(spectrum_.bin_hz(), 3) + " Hz";
  }

  std::vector<render::Series> series() const {
    const double bandwidth = request_.density ? spectrum_.noise_bandwidth_hz() : 1;
    std::vector<render::Series> lines;
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      lines.push_back({"ch" + std::to_string(first_channel_ + channel),
                       0,
                       spectrum_.bin_hz(),
                       {spectrum_.power.row(channel), spectrum_.power.row(channel + 1)}});
      for (double& value : lines.back().values) value = power_to_db(value / bandwidth);
    }
    return lines;
  }

  std::vector<AudioPeak> peaks(std::size_t each) const {
    std::vector<AudioPeak> all;
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      std::ranges::copy(
          find_peaks(spectrum_, channel, each, settings_.min_frequency, settings_.max_frequency),
          std::back_inserter(all));
    }
    return all;
  }

  /// The strongest over all channels, once for each frequency. Unless peaks were asked for, mere ripples of
  /// the noise are left out.
  std::vector<AudioPeak> notable_peaks(std::size_t count) const {
    std::vector<AudioPeak> all = peaks(request_.peaks > 0 ? count : 200);
    std::ranges::stable_sort(all, std::greater{}, &AudioPeak::level_dbfs);
    std::vector<AudioPeak> notable;
    for (const AudioPeak& peak : all) {
      const auto bin = static_cast<std::size_t>(peak.frequency_hz / spectrum_.bin_hz());
      const double* power = spectrum_.power.row(peak.channel);
      const std::vector<double> around(power + bin - std::min<std::size_t>(bin, 24),
                                       power + std::min(bin + 25, spectrum_.power.shape()[1]));
      const bool stands_out =
          request_.peaks > 0 || peak.level_dbfs > power_to_db(percentile(around, 0.5)) + 12;
      const auto same = [&](const AudioPeak& other) {
        return std::abs(other.frequency_hz - peak.frequency_hz) < spectrum_.bin_hz();
      };
      if (notable.size() < count && stands_out && std::ranges::none_of(notable, same))
        notable.push_back(peak);
    }
    return notable;
  }

  const Job& job_;
  const render::Style& settings_;
  AudioSpectrum spectrum_;
  const SpectrumFlags& request_;
  std::size_t channels_;
  std::size_t first_channel_;
};

}  // namespace

void AudioSpectrumCommand::add_flags(FlagSet& flags, Settings&) {
  flags.count("--frame", "samples in each of Welch's frames (8192)", welch_.frame, 2);
}

void AudioSpectrumCommand::prepare(Settings&, const SpectrumFlags& shared) {
  welch_.window = shared.window.value_or(Window::hann);
}

void AudioSpectrumCommand::run(Job& job, io::Input& input, const SpectrumFlags& request) const {
  if (!job.settings.channel) input.options().channel.mode = io::ChannelChoice::keep;
  const auto reader = input.stream(true);
  WelchAverage average(job.engine, reader->format().channels, reader->format().rate, welch_);
  job.inputs.for_each_block(*reader, [&](const ArrayView& block) { average.add(block); });
  const AudioReport report(job, average.finish(), request);
  job.outputs.deliver({.table = [&] { return request.peaks > 0 ? report.peak_table() : report.levels(); },
                       .figure = [&] { return report.figure(); },
                       .summary = [&] { return report.summary(); },
                       .is_answer = request.peaks > 0});
}

}  // namespace phasor::app
