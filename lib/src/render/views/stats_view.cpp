#include "core/numeric.hpp"
#include "phasor/render/audio_spectrum_view.hpp"
#include "render/views/signal_levels.hpp"

namespace phasor::render {

Result view_of(const std::vector<ChannelStats>& stats, const SignalLegend& legend) {
  legend.require_one_unit();
  const auto column = [&](const std::string& name, const auto& get) {
    std::vector<double> values;
    for (const ChannelStats& channel : stats) {
      LevelScale scale = legend.scale(values.size());
      scale.is_iq = false;
      values.push_back(get(channel, scale));
    }
    return number_column(name, std::move(values));
  };
  const auto plain = [&](const std::string& name, double ChannelStats::*member) {
    return column(name, [member](const ChannelStats& channel, const LevelScale&) { return channel.*member; });
  };
  const auto peak = [](const ChannelStats& channel, const LevelScale& scale) {
    // A unit or a sound pressure is that of a steady value, whose power is twice that of a sine as high.
    return scale.level(square(channel.peak) * (scale.is_linear() || scale.is_spl ? 2 : 1));
  };
  const auto rms = [](const ChannelStats& channel, const LevelScale& scale) {
    return scale.level(channel.power);
  };
  const auto dc = [](const ChannelStats& channel, const LevelScale& scale) {
    return channel.mean * (scale.is_spl ? 1 : scale.gain);
  };

  std::vector<std::uint64_t> numbers;
  std::vector<std::uint64_t> clipped;
  for (const ChannelStats& channel : stats) {
    numbers.push_back(legend.number(numbers.size()));
    clipped.push_back(channel.clipped);
  }
  const LevelScale first = legend.scale(0);
  const std::string unit = first.is_linear() ? unit_in_name(first.unit) : decibels_in_name(first);
  return answer_of(
      {stats.size(),
       {io::column_of("channel", numbers), column("peak_" + unit, peak), column("rms_" + unit, rms),
        column("dc", dc), io::column_of("clipped", clipped), plain("silent_s", &ChannelStats::silent_s),
        plain("bandwidth_hz", &ChannelStats::bandwidth_hz), plain("hum_hz", &ChannelStats::hum_hz)}});
}

}  // namespace phasor::render
