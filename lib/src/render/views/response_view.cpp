#include "phasor/render/response_view.hpp"

#include <algorithm>
#include <cmath>

#include "phasor/render/frequencies.hpp"
#include "phasor/text.hpp"
#include "render/views/signal_levels.hpp"

namespace phasor::render {
namespace {

/// Below this coherence a bin is mostly noise, so it sets no scale and is not summed up.
constexpr double trusted_coherence = 0.5;
/// Unrelated signals rarely reach a coherence of this over the frames.
constexpr double chance_coherence_frames = 12;
/// A flat response is not magnified beyond this, and a steep one is cut off here.
constexpr double least_gain_range_db = 6;
constexpr double usual_gain_range_db = 100;

struct Curves {
  Axis frequencies;
  std::vector<double> gain_db;
  std::vector<double> phase_deg;
  std::vector<double> coherence;
  std::vector<double> group_delay_ms;
  std::string about;
  std::uint64_t frames;
  /// The coherence that says where the gain can be trusted.
  std::vector<double> trust;
};

/// The bins within the scale that can be trusted, or all within it if none can.
std::vector<std::size_t> telling_bins(const Curves& curves, const Scale& x) {
  std::vector<std::size_t> bins;
  for (const double least : {trusted_coherence, 0.0}) {
    for (std::size_t bin = 0; bin < curves.frequencies.count; ++bin) {
      const double frequency = curves.frequencies.at(static_cast<double>(bin));
      if (frequency >= x.from && frequency <= x.to && curves.trust[bin] >= least) bins.push_back(bin);
    }
    if (!bins.empty()) break;
  }
  return bins;
}

Scale bode_scale(const Curves& curves, Style style) {
  style.log_frequency = true;
  return limited_scale(style, curves.frequencies.step(), curves.frequencies.extent / 2);
}

Scale gain_scale(const Curves& curves, const Scale& x, const Style& style) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const std::size_t bin : telling_bins(curves, x)) {
    low = std::min(low, curves.gain_db[bin]);
    high = std::max(high, curves.gain_db[bin]);
  }
  if (low > high) low = high = 0;
  const double margin =
      std::max((least_gain_range_db - (high - low)) / 2, std::min(high - low, usual_gain_range_db) / 10);
  const double top = high + margin;
  return {style.range_db ? top - *style.range_db : std::max(low - margin, top - usual_gain_range_db), top,
          "Gain (dB)"};
}

/// The values without those beyond the measured band, such as above a sweep, where noise is divided by
/// nothing.
std::vector<double> within_band(const Curves& curves, std::vector<double> values) {
  const double chance =
      std::min(trusted_coherence, chance_coherence_frames / static_cast<double>(curves.frames));
  const auto is_measured = [chance](double coherence) { return coherence >= chance; };
  const auto first = std::ranges::find_if(curves.trust, is_measured);
  if (first == curves.trust.end()) return values;
  const auto last = std::find_if(curves.trust.rbegin(), curves.trust.rend(), is_measured);
  std::fill_n(values.begin(), first - curves.trust.begin(), NAN);
  std::fill_n(values.rbegin(), last - curves.trust.rbegin(), NAN);
  return values;
}

Figure bode_plot(const Curves& curves, const ResponseView& view) {
  const auto plot = [&](Scale y, std::vector<double> values) {
    // The bin at half the rate is real, so it has no phase to show.
    if (values.size() > 2) values.pop_back();
    return Figure{.y = std::move(y), .series = {{"", 0, curves.frequencies.step(), std::move(values)}}};
  };
  const Scale x = bode_scale(curves, view.style);
  Figure figure = plot(gain_scale(curves, x, view.style), within_band(curves, curves.gain_db));
  figure.x = x;
  figure.title = view.title;
  figure.subtitle = curves.about;
  figure.panels.push_back(plot({.from = -190, .to = 190, .label = "Phase (deg)", .in_degrees = true},
                               within_band(curves, curves.phase_deg)));
  figure.panels.push_back(plot({-0.05, 1.05, "Coherence"}, curves.coherence));
  return figure;
}

std::vector<std::string> response_summary(const Curves& curves, const ResponseView& view) {
  std::vector<std::string> lines{(view.title.empty() ? "" : view.title + ": ") + curves.about};
  const std::vector<std::size_t> bins = telling_bins(curves, bode_scale(curves, view.style));
  if (bins.empty() || curves.trust[bins[0]] < trusted_coherence) {
    lines.emplace_back("  A explains under half of B at every frequency");
    return lines;
  }
  const auto place = [&](std::size_t bin) {
    return rounded(round_to_places(curves.gain_db[bin], 2)) + " dB at " +
           rounded(curves.frequencies.at(static_cast<double>(bin)), 5) + " Hz";
  };
  const auto [lowest, highest] =
      std::ranges::minmax(bins, {}, [&](std::size_t bin) { return curves.gain_db[bin]; });
  lines.push_back("  where the coherence is over " + rounded(trusted_coherence) + ", the gain runs from " +
                  place(lowest) + " to " + place(highest));
  return lines;
}

}  // namespace

Result view_of(const Response& response, const ResponseView& view) {
  const std::size_t bins = response.frequencies.count;
  const std::vector<double>& trust =
      response.mean_coherence.empty() ? response.coherence : response.mean_coherence;
  for (const auto* values :
       {&trust, &response.gain_db, &response.phase_deg, &response.coherence, &response.group_delay_ms}) {
    if (values->size() != bins)
      throw Error(ErrorKind::usage, "a response needs each value at every frequency");
  }
  std::string about = counted(response.frames, "frame") + ", bins of " +
                      rounded(response.frequencies.step()) + " Hz" +
                      smoothing_text(response.smoothed_per_octave);
  if (response.latency != 0)
    about += ", " + rounded(1e3 * static_cast<double>(response.latency) / response.rate, 6) +
             " ms of latency taken out";
  const auto curves = std::make_shared<const Curves>(
      Curves{response.frequencies, response.gain_db, response.phase_deg, response.coherence,
             response.group_delay_ms, about, response.frames, trust});
  const auto table = [curves, bins] {
    // Further digits would be noise.
    const auto measured = [](const char* name, const std::vector<double>& values) {
      return io::column_of(name, std::vector<float>(values.begin(), values.end()));
    };
    return io::Table{
        bins,
        {io::column_of("frequency_hz", curves->frequencies.values()), measured("gain_db", curves->gain_db),
         measured("phase_deg", curves->phase_deg), measured("coherence", curves->coherence),
         measured("group_delay_ms", curves->group_delay_ms)}};
  };
  return {.table = table,
          .figure = [curves, view] { return bode_plot(*curves, view); },
          .summary = [curves, view] { return response_summary(*curves, view); }};
}

Result impulse_view_of(const Response& response, const ResponseView& view) {
  require_samples(response.impulse);
  io::Data data;
  data.kind = io::Kind::audio;
  data.values = Array<float>(ArrayView(response.impulse));
  data.rate = response.rate;
  Result result = result_of_samples(std::move(data), view.title);
  result.pipe_format = "wav";
  return result;
}

}  // namespace phasor::render
