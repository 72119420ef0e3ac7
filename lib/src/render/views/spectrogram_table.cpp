#include "render/views/spectrogram_table.hpp"

#include <cmath>

#include "render/views/signal_levels.hpp"

namespace phasor::render {
namespace {

io::Table tone_table(const SpectrogramStream& stream, const SignalLegend& legend,
                     const SpectrogramRows& rows) {
  const Shape& shape = rows.values.shape;
  const auto* values = rows.values.as<double>();
  const Axis frame_times = stream.times();
  const LevelScale scale = legend.scale(0);
  std::vector<std::uint64_t> channels;
  std::vector<double> times;
  std::vector<double> hertz;
  std::vector<double> levels;
  for (std::size_t i = 0; i < rows.values.size(); i += 2) {
    if (std::isnan(values[i])) continue;
    const std::size_t row = i / shape[2];
    const std::uint64_t frame = rows.first_frame + row / shape[1];
    channels.push_back(legend.number(row % shape[1]));
    times.push_back(frame_times.at(static_cast<double>(frame)));
    hertz.push_back(values[i]);
    levels.push_back(scale.level(values[i + 1]));
  }
  const SignalFormat& format = stream.format();
  return {times.size(),
          {io::column_of("channel", std::move(channels)), io::column_of("time_s", std::move(times)),
           tone_frequency_column(std::move(hertz), format.is_iq,
                                 format.frequencies(stream.options().framing.frame).step()),
           number_column(level_name(scale), std::move(levels))}};
}

std::string row_value_name(RowValues values, const LevelScale& scale) {
  switch (values) {
    case RowValues::power:
      return "power";
    case RowValues::librosa_mel:
      return "level_db";
    case RowValues::tensorflow_mel:
      return "log_magnitude";
    default:
      return level_name(scale);
  }
}

io::Table grid_table(const SpectrogramStream& stream, const SignalLegend& legend,
                     const SpectrogramRows& rows) {
  const Shape& shape = rows.values.shape;
  const std::size_t width = shape[2];
  std::vector<std::uint64_t> channels(shape[rows.by_channel ? 0 : 1]);
  std::vector<double> times(shape[rows.by_channel ? 1 : 0]);
  const Axis frame_times = stream.times();
  for (std::size_t channel = 0; channel < channels.size(); ++channel)
    channels[channel] = legend.number(channel);
  for (std::size_t frame = 0; frame < times.size(); ++frame)
    times[frame] = frame_times.at(static_cast<double>(rows.first_frame + frame));
  const std::size_t slow = shape[1] * width;
  const std::vector<double>& hertz = stream.frequencies();
  io::Table table{rows.values.size(),
                  {io::column_of("channel", std::move(channels), rows.by_channel ? slow : width),
                   io::column_of("time_s", std::move(times), rows.by_channel ? width : slow),
                   is_mel(stream.options().values) ? number_column("frequency_hz", hertz)
                                                   : io::column_of("frequency_hz", hertz)}};
  io::add_values(table, row_value_name(stream.options().values, legend.scale(0)), rows.values);
  return table;
}

}  // namespace

io::Table spectrogram_table(const SpectrogramStream& stream, const SignalLegend& legend,
                            const SpectrogramRows& rows) {
  io::Table table = stream.options().values == RowValues::tones ? tone_table(stream, legend, rows)
                                                                : grid_table(stream, legend, rows);
  if (!rows.has_channel_column) table.columns.erase(table.columns.begin());
  return table;
}

}  // namespace phasor::render
