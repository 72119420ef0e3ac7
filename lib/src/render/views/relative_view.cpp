#include "phasor/render/relative_view.hpp"

#include "core/numeric.hpp"
#include "phasor/render/audio_spectrum_view.hpp"
#include "phasor/spectrogram.hpp"
#include "phasor/text.hpp"
#include "render/views/signal_levels.hpp"

namespace phasor::render {
namespace {

/// Bins that differ by this much read noise 0.04 dB apart.
constexpr double same_bin_width = 0.01;

std::size_t channel_of_reference(std::size_t channel, std::size_t channels, std::size_t of_reference) {
  if (of_reference == 1 || of_reference == channels) return of_reference == 1 ? 0 : channel;
  throw Error(
      ErrorKind::input, codes::no_such_channel,
      "has " + counted(channels, "channel") + ", but its reference has " + std::to_string(of_reference));
}

/// Silence against silence is no difference. A reference of NaN gives NaN.
double decibels_over(double power, double reference) {
  if (std::isnan(reference)) return NAN;
  return power == reference ? 0 : std::min(power_to_db(power / reference), -lowest_db);
}

/// NaN beyond the ends.
double value_between(std::span<const double> values, double index) {
  index = round_to_places(index, 6);
  if (!(index >= 0 && index <= static_cast<double>(values.size() - 1))) return NAN;
  const auto below = static_cast<std::size_t>(index);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   index - static_cast<double>(below));
}

/// Small differences are not magnified, and a few deep notches set no scale.
Scale difference_scale(std::vector<double> shown, const Style& style) {
  constexpr double least_range_db = 6;
  std::erase_if(shown, [](double level) { return std::isnan(level); });
  shown.push_back(0);
  const double high = std::ranges::max(shown);
  const double low = std::min(0.0, percentile(std::move(shown), 0.005));
  const double margin = std::max((least_range_db - (high - low)) / 2, (high - low) / 10);
  return {style.range_db ? high + margin - *style.range_db : low - margin, high + margin,
          "Level over the reference (dB)"};
}

Result relative_result(io::Table table, const Scale& x, std::vector<Series> lines, const std::string& facts,
                       const SignalLegend& legend) {
  const auto draw = [x, lines = std::move(lines), facts, legend] {
    std::vector<double> shown;
    for (const Series& line : lines) {
      for (std::size_t i = 0; i < line.values.size(); ++i) {
        if (line.x_of(i) >= x.from && line.x_of(i) <= x.to) shown.push_back(line.values[i]);
      }
    }
    return Figure{.title = legend.title,
                  .subtitle = facts,
                  .x = x,
                  .y = difference_scale(std::move(shown), legend.style),
                  .series = lines};
  };
  return {.table = [table = std::move(table)] { return table; },
          .figure = draw,
          .summary = [line = legend.title + ": " + facts +
                             ", against the reference"] { return std::vector{line}; }};
}

}  // namespace

Result view_against(const AudioSpectrum& spectrum, const AudioSpectrum& reference,
                    const SignalLegend& legend) {
  if (spectrum.is_iq != reference.is_iq)
    throw Error(ErrorKind::input, "and its reference must both be real, or both be I/Q");
  if (std::abs(reference.bin_hz() / spectrum.bin_hz() - 1) > same_bin_width) {
    throw Error(ErrorKind::input, codes::frame_too_long,
                "has bins of " + rounded(spectrum.bin_hz()) + " Hz, but its reference has bins of " +
                    rounded(reference.bin_hz()) + " Hz");
  }
  const Axis hertz = spectrum.frequencies();
  const Axis known = reference.frequencies();
  io::Table table{hertz.count, {io::column_of("frequency_hz", hertz.values())}};
  std::vector<Series> lines;
  for (std::size_t channel = 0; channel < spectrum.channels(); ++channel) {
    const auto theirs =
        reference.channel(channel_of_reference(channel, spectrum.channels(), reference.channels()));
    const auto ours = spectrum.channel(channel);
    std::vector<double> levels(hertz.count);
    for (std::size_t bin = 0; bin < hertz.count; ++bin)
      levels[bin] =
          decibels_over(ours[bin], value_between(theirs, known.index_of(hertz.at(static_cast<double>(bin)))));
    table.columns.push_back(number_column(legend.name(channel) + "_db", levels));
    lines.push_back({series_name(legend, channel), hertz.origin(), hertz.step(), std::move(levels)});
  }
  const Scale x =
      signal_frequency_scale(legend.style, spectrum.centre_hz - spectrum.rate / 2,
                             spectrum.centre_hz + spectrum.rate / 2, hertz.step(), spectrum.is_iq);
  return relative_result(std::move(table), x, std::move(lines), spectrum_facts(spectrum), legend);
}

Result view_against(const BandLevels& levels, const BandLevels& reference, const SignalLegend& legend) {
  // The plain view has the same rows and the same frequencies.
  const Result plain =
      view_of(BandLevels{levels.bands, Array<double>(ArrayView(levels.power)), levels.seconds}, legend);
  const std::size_t channels = levels.power.shape()[0];
  std::vector<double> differences;
  std::vector<Series> lines;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    const double* theirs =
        reference.power.row(channel_of_reference(channel, channels, reference.power.shape().at(0)));
    Series& line = lines.emplace_back(Series{series_name(legend, channel)});
    for (std::size_t index = 0; index < levels.bands.size(); ++index) {
      const Band& band = levels.bands[index];
      const auto same = std::ranges::find_if(reference.bands, [&](const Band& other) {
        return other.low_hz == band.low_hz && other.high_hz == band.high_hz;
      });
      differences.push_back(
          decibels_over(levels.power.row(channel)[index],
                        same != reference.bands.end() ? theirs[same - reference.bands.begin()] : NAN));
      line.line_x.insert(line.line_x.end(), {band.low_hz, band.high_hz});
      line.values.insert(line.values.end(), 2, differences.back());
    }
  }
  io::Table table = plain.table();
  table.columns.back() = number_column("level_db", std::move(differences));
  return relative_result(std::move(table), plain.figure().x, std::move(lines),
                         counted(levels.bands.size(), "band"), legend);
}

}  // namespace phasor::render
