#include <cmath>
#include <numeric>

#include "phasor/render/audio_spectrum_view.hpp"
#include "phasor/text.hpp"
#include "render/views/signal_levels.hpp"

namespace phasor::render {
namespace {

class BandReport {
 public:
  BandReport(BandLevels levels, SignalLegend legend)
      : levels_(std::move(levels)), legend_(std::move(legend)) {
    if (levels_.power.size() == 0 || levels_.power.shape().size() != 2 ||
        levels_.power.shape()[1] != levels_.bands.size())
      throw Error(ErrorKind::usage, "the powers do not fit their bands");
    legend_.require_one_unit();
  }

  io::Table table() const {
    std::vector<std::uint64_t> numbers;
    for (std::size_t channel = 0; channel < channels(); ++channel) numbers.push_back(legend_.number(channel));
    return {
        levels_.power.size(),
        {io::column_of("channel", numbers, levels_.bands.size()), band_column("center_hz", &Band::centre_hz),
         band_column("low_hz", &Band::low_hz), band_column("high_hz", &Band::high_hz),
         number_column(level_name(legend_.scale(0)), all_levels())}};
  }

  Figure figure() const {
    const double from = std::ranges::min(levels_.bands, {}, &Band::low_hz).low_hz;
    const double to = std::ranges::max(levels_.bands, {}, &Band::high_hz).high_hz;
    const std::vector<double> heights = all_levels();
    // Over a decade or more, octaves should look equally wide.
    Figure figure{legend_.title, facts() + (channels() == 1 ? ", " + total_text(0) + " in all" : ""),
                  frequency_scale(from, to, from > 0 && (to >= 10 * from || legend_.style.log_frequency)),
                  level_scale(heights, legend_)};
    for (std::size_t i = 0; i < heights.size(); ++i) {
      const Band& band = levels_.bands[i % levels_.bands.size()];
      figure.bars.push_back({band.low_hz, band.high_hz, heights[i], i / levels_.bands.size()});
    }
    for (std::size_t channel = 0; channel < channels(); ++channel)
      figure.series.push_back({series_name(legend_, channel)});
    return figure;
  }

  std::vector<std::string> summary() const {
    std::vector<std::string> lines{legend_.title + ": " + facts()};
    for (std::size_t channel = 0; channel < std::min(channels(), most_listed); ++channel) {
      const double* power = levels_.power.row(channel);
      const double* loudest = std::max_element(power, levels_.power.row(channel + 1));
      lines.push_back("  " + (channels() > 1 ? series_name(legend_, channel) + ": " : "") +
                      total_text(channel) + " in all, and " + level_text(legend_, channel, *loudest) +
                      " in the band at " + rounded(levels_.bands[loudest - power].centre_hz, 3) + " Hz");
    }
    return lines;
  }

 private:
  static constexpr std::size_t most_listed = 4;

  std::size_t channels() const { return levels_.power.shape()[0]; }

  std::string total_text(std::size_t channel) const {
    return level_text(legend_, channel,
                      std::accumulate(levels_.power.row(channel), levels_.power.row(channel + 1), 0.0));
  }

  std::string facts() const {
    return counted(levels_.bands.size(), "band") + " over " + rounded(levels_.seconds) + " s";
  }

  std::vector<double> all_levels() const {
    std::vector<double> levels(levels_.power.size());
    for (std::size_t i = 0; i < levels.size(); ++i)
      levels[i] = legend_.scale(i / levels_.bands.size()).level(levels_.power[i]);
    return levels;
  }

  /// To a millionth of the width, which keeps a radio's frequencies apart and a standard band's short.
  io::Column band_column(const std::string& name, double Band::*member) const {
    std::vector<double> hertz;
    for (const Band& band : levels_.bands) {
      const double places = std::max(0.0, 6 - std::floor(std::log10(band.high_hz - band.low_hz)));
      hertz.push_back(round_to_places(band.*member, static_cast<int>(places)));
    }
    return io::column_of(name, std::move(hertz));
  }

  BandLevels levels_;
  SignalLegend legend_;
};

}  // namespace

Result view_of(BandLevels levels, const SignalLegend& legend) {
  const auto report = std::make_shared<const BandReport>(std::move(levels), legend);
  return {.table = [report] { return report->table(); },
          .figure = [report] { return report->figure(); },
          .summary = [report] { return report->summary(); }};
}

}  // namespace phasor::render
