#include <cmath>

#include "phasor/render/audio_spectrum_view.hpp"
#include "phasor/text.hpp"
#include "render/views/signal_levels.hpp"

namespace phasor::render {
namespace {

/// A tone that is over 20 dB below another channel's is crosstalk or hum.
constexpr double driven_power_share = 0.01;

class DistortionPage {
 public:
  DistortionPage(DistortionReport report, SignalLegend legend)
      : report_(std::move(report)), legend_(std::move(legend)) {
    if (report_.channels.size() != report_.spectrum.channels())
      throw Error(ErrorKind::usage, "the figures do not fit their spectrum");
    legend_.require_one_unit();
  }

  io::Table table() const {
    std::vector<std::uint64_t> numbers;
    std::vector<double> levels;
    for (const auto& figures : report_.channels) {
      levels.push_back(figures ? legend_.scale(numbers.size()).level(figures->tone.power) : std::nan(""));
      numbers.push_back(legend_.number(numbers.size()));
    }
    return {numbers.size(),
            {io::column_of("channel", numbers),
             column("frequency_hz", [](const Distortion& figures) { return figures.tone.frequency_hz; }),
             number_column(level_name(legend_.scale(0)), levels), column("thd_db", &Distortion::thd_db),
             column("thdn_db", &Distortion::thdn_db), column("snr_db", &Distortion::snr_db),
             column("sinad_db", &Distortion::sinad_db), column("sfdr_db", &Distortion::sfdr_db),
             column("enob", &Distortion::enob)}};
  }

  /// The marks are those of the worst channel that is driven, as those of several would cover each other.
  Figure figure() const {
    // The weighting is of the noise alone, and would misplace the harmonics.
    SignalLegend unweighted = legend_;
    unweighted.weighting = Weighting::none;
    Figure figure = spectrum_figure(report_.spectrum, unweighted, false);
    // Hum would hide against the border.
    constexpr double margin_share = 0.015;
    if (figure.x.from == 0) figure.x.from = -margin_share * figure.x.to;
    double loudest = 0;
    for (const auto& figures : report_.channels)
      loudest = std::max(loudest, figures ? figures->tone.power : 0);
    const auto worst = std::ranges::min_element(report_.channels, {}, [&](const auto& figures) {
      return figures && figures->tone.power >= driven_power_share * loudest ? figures->sinad_db : HUGE_VAL;
    });
    const std::size_t channel = worst - report_.channels.begin();
    if (const std::optional<Distortion>& figures = *worst) {
      figure.subtitle = (report_.channels.size() > 1 ? series_name(legend_, channel) + ": " : "") + "THD " +
                        tenths(figures->thd_db) + " dB, SINAD " + tenths(figures->sinad_db) + " dB, SFDR " +
                        tenths(figures->sfdr_db) + " dB";
      if (figures->has_full_scale) figure.subtitle += ", " + tenths(figures->enob()) + " effective bits";
      if (legend_.weighting != Weighting::none)
        figure.subtitle += weighting_text(legend_.weighting) + " noise";
      mark(figure, channel, *figures);
    }
    return figure;
  }

  std::vector<std::string> summary() const {
    return {legend_.title + ": " + spectrum_facts(report_.spectrum)};
  }

 private:
  template <class Get>
  io::Column column(const std::string& name, const Get& get) const {
    std::vector<double> values;
    for (const auto& figures : report_.channels)
      values.push_back(figures ? std::invoke(get, *figures) : std::nan(""));
    return number_column(name, std::move(values));
  }

  void mark(Figure& figure, std::size_t channel, const Distortion& figures) const {
    const auto add = [&](const Component& component, const std::string& label) {
      if (component.frequency_hz >= figure.x.from && component.frequency_hz <= figure.x.to)
        figure.markers.push_back(spectrum_marker(figure, channel, component.frequency_hz, label));
    };
    const auto name = [](const Component& harmonic) { return "H" + std::to_string(harmonic.harmonic); };
    const Component& spur = figures.worst_spur;
    add(figures.tone, hertz_text(figures.tone.frequency_hz, report_.spectrum.bin_hz()));
    if (spur.power > 0) add(spur, (spur.harmonic > 0 ? name(spur) + ", " : "") + "worst spur");
    for (const Component& harmonic : figures.harmonics) {
      if (harmonic.harmonic != spur.harmonic) add(harmonic, name(harmonic));
    }
  }

  DistortionReport report_;
  SignalLegend legend_;
};

}  // namespace

Result view_of(DistortionReport report, const SignalLegend& legend) {
  const auto page = std::make_shared<const DistortionPage>(std::move(report), legend);
  return {.table = [page] { return page->table(); },
          .figure = [page] { return page->figure(); },
          .summary = [page] { return page->summary(); },
          .is_answer = true};
}

}  // namespace phasor::render
