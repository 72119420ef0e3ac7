#include "core/numeric.hpp"
#include "phasor/render/audio_spectrum_view.hpp"
#include "phasor/text.hpp"
#include "render/views/signal_levels.hpp"

namespace phasor::render {

namespace {

LevelScale real_scale(const SignalLegend& legend, std::size_t channel) {
  LevelScale scale = legend.scale(channel);
  scale.is_iq = false;
  return scale;
}

/// The rows go through so many channels again and again.
io::Table stats_table(const std::vector<ChannelStats>& stats, std::size_t channels,
                      const SignalLegend& legend) {
  legend.require_one_unit();
  const auto column = [&](const std::string& name, const auto& get) {
    std::vector<double> values;
    values.reserve(stats.size());
    for (const ChannelStats& channel : stats)
      values.push_back(get(channel, real_scale(legend, values.size() % channels)));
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
    numbers.push_back(legend.number(numbers.size() % channels));
    clipped.push_back(channel.clipped);
  }
  const LevelScale first = legend.scale(0);
  const std::string unit = first.is_linear() ? unit_in_name(first.unit) : decibels_in_name(first);
  return {stats.size(),
          {io::column_of("channel", numbers), column("peak_" + unit, peak), column("rms_" + unit, rms),
           column("dc", dc), io::column_of("clipped", clipped), plain("silent_s", &ChannelStats::silent_s),
           plain("bandwidth_hz", &ChannelStats::bandwidth_hz), plain("hum_hz", &ChannelStats::hum_hz)}};
}

struct LevelHistory {
  std::vector<IntervalStats> intervals;
  double seconds_each;
  SignalLegend legend;

  std::size_t channels() const { return intervals.front().channels.size(); }

  io::Table table() const {
    std::vector<double> starts;
    std::vector<ChannelStats> rows;
    for (const IntervalStats& interval : intervals) {
      starts.push_back(interval.start_s);
      rows.insert(rows.end(), interval.channels.begin(), interval.channels.end());
    }
    io::Table table = stats_table(rows, channels(), legend);
    table.columns.insert(table.columns.begin(), io::column_of("time_s", std::move(starts), channels()));
    return table;
  }

  Figure figure() const {
    Figure figure{legend.title, facts(),
                  time_scale(intervals.front().start_s, intervals.back().start_s + seconds_each)};
    std::vector<double> heard;
    for (std::size_t channel = 0; channel < channels(); ++channel) {
      Series& steps = figure.series.emplace_back(Series{series_name(legend, channel)});
      for (const IntervalStats& interval : intervals) {
        const double power = interval.channels[channel].power;
        steps.line_x.insert(steps.line_x.end(), {interval.start_s, interval.start_s + seconds_each});
        steps.values.insert(steps.values.end(), 2, real_scale(legend, channel).level(power));
        // Digital silence would squeeze all else into the top of the scale.
        if (power > 0) heard.push_back(steps.values.back());
      }
    }
    figure.y = level_scale(heard.empty() ? figure.series.front().values : std::move(heard), legend);
    return figure;
  }

  std::string facts() const {
    return counted(intervals.size(), "interval") + " of " + rounded(seconds_each) + " s";
  }

  std::vector<std::string> summary() const {
    std::vector<std::string> lines{legend.title + ": " + facts()};
    for (std::size_t channel = 0; channel < channels(); ++channel) {
      const auto power = [channel](const IntervalStats& interval) {
        return interval.channels[channel].power;
      };
      const IntervalStats& loudest = *std::ranges::max_element(intervals, {}, power);
      const SignalLegend real{.scales = {real_scale(legend, channel)}};
      lines.push_back("  " + (channels() > 1 ? series_name(legend, channel) + ": " : "") + "loudest " +
                      level_text(real, 0, power(loudest)) + ", from " + rounded(loudest.start_s, 7) + " s");
    }
    return lines;
  }
};

}  // namespace

Result view_of(const std::vector<ChannelStats>& stats, const SignalLegend& legend) {
  return answer_of(stats_table(stats, stats.size(), legend));
}

Result view_of(std::vector<IntervalStats> intervals, double seconds_each, const SignalLegend& legend) {
  if (intervals.empty())
    throw Error(ErrorKind::input, "holds no samples; give an input or a selection that has some");
  const auto is_unlike = [&](const IntervalStats& interval) {
    return interval.channels.size() != intervals.front().channels.size();
  };
  if (std::ranges::any_of(intervals, is_unlike))
    throw Error(ErrorKind::usage, "the intervals differ in their channels");
  const auto history =
      std::make_shared<const LevelHistory>(LevelHistory{std::move(intervals), seconds_each, legend});
  return {.table = [history] { return history->table(); },
          .figure = [history] { return history->figure(); },
          .summary = [history] { return history->summary(); }};
}

}  // namespace phasor::render
