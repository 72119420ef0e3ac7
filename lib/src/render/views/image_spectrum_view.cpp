#include "phasor/render/image_spectrum_view.hpp"

#include <algorithm>
#include <cmath>

#include "core/listener.hpp"
#include "ops/spectrum/image_spectrum.hpp"
#include "phasor/render/frequencies.hpp"
#include "phasor/text.hpp"
#include "render/views/window_title.hpp"

namespace phasor::render {
namespace {

class ImageReport {
 public:
  ImageReport(Engine& engine, ImageSpectrum spectrum, ImageSpectrumView view)
      : engine_(engine),
        spectrum_(std::move(spectrum)),
        view_(std::move(view)),
        density_(view_.density && !view_.radial ? power_density(spectrum_) : Array<double>()),
        listed_(view_.peaks > 0 ? peaks(view_.peaks) : std::vector<ImagePeak>()) {}

  void warn_of_noise() const {
    const double chance = chance_prominence_db(spectrum_);
    const auto weak = static_cast<std::size_t>(
        std::ranges::count_if(listed_, [=](const ImagePeak& peak) { return peak.prominence_db < chance; }));
    if (weak == 0) return;
    const std::string which = weak == listed_.size() ? "no peak stands out from the noise"
                                                     : "only " + std::to_string(listed_.size() - weak) +
                                                           " of these peaks can be told from noise";
    Listener(view_).warn(which + "; noise alone reaches a prominence of " + rounded(chance, 2) + " dB");
  }

  ArrayView values() const { return view_.density ? ArrayView(density_) : spectrum_.amplitude; }

  io::Table table() const {
    if (view_.peaks > 0) return peak_table();
    if (view_.radial) {
      RadialProfile rings = profile();
      return {rings.power.size(),
              {io::column_of("frequency", rings.frequencies().values()),
               io::column_of(view_.density ? "psd" : "power", rings.power)}};
    }
    io::Table table{spectrum_.amplitude.size(), {}};
    add_frequency_columns(table, spectrum_.fy(), spectrum_.fx());
    io::add_values(table, view_.density ? "psd" : "amplitude", values());
    return table;
  }

  Figure figure() const { return view_.radial || spectrum_.height == 1 ? radial_figure() : plane(); }

  std::vector<std::string> summary() const {
    std::vector<std::string> lines{view_.title + ": " + format_shape({spectrum_.height, spectrum_.width}) +
                                   ", amplitudes up to " + rounded(value_range(spectrum_.amplitude).second)};
    if (view_.peaks > 0) return lines;
    for (const ImagePeak& peak : notable_peaks(4))
      lines.push_back("  period " + describe(peak, spectrum_.pixel.unit) + ", amplitude " +
                      rounded(peak.amplitude, 3));
    if (lines.size() == 1) lines.emplace_back("  no periodic pattern stands out");
    return lines;
  }

 private:
  RadialProfile profile() const {
    return view_.density ? radial_density(spectrum_) : radial_profile(spectrum_);
  }

  std::vector<ImagePeak> peaks(std::size_t count) const {
    return find_peaks(spectrum_, count, view_.style.min_frequency, view_.style.max_frequency);
  }

  /// Those that noise could have made are left out.
  std::vector<ImagePeak> notable_peaks(std::size_t count) const {
    std::vector<ImagePeak> found = view_.peaks > 0 ? listed_ : peaks(count);
    const double least = view_.peaks > 0 ? chance_prominence_db(spectrum_) : significant_prominence_db;
    std::erase_if(found, [=](const ImagePeak& peak) { return peak.prominence_db < least; });
    return found;
  }

  io::Table peak_table() const {
    const auto column = [&](const char* name, auto field) {
      std::vector<float> values(listed_.size());
      std::ranges::transform(listed_, values.begin(), [&](const ImagePeak& peak) {
        return static_cast<float>(std::invoke(field, peak));
      });
      return io::column_of(name, std::move(values));
    };
    return {listed_.size(),
            {column("fy", &ImagePeak::fy), column("fx", &ImagePeak::fx), column("period", &ImagePeak::period),
             column("angle_deg", &ImagePeak::angle_deg), column("amplitude", &ImagePeak::amplitude),
             column("prominence_db", &ImagePeak::prominence_db)}};
  }

  std::string density_label() const { return "PSD (dB re 1 value^2 " + spectrum_.pixel.unit + "^2)"; }

  Figure radial_figure() const {
    constexpr double usual_range_db = 140;  // all that single precision holds
    RadialProfile rings = profile();
    double highest =
        rings.frequencies().at(static_cast<double>(std::max<std::size_t>(rings.power.size() - 1, 1)));
    // Rings that reach into the corners are only partly filled, which would look like a steep fall.
    if (view_.density) highest = std::min(spectrum_.down().rate, spectrum_.across().rate) / 2;
    rings.power.resize(std::min(rings.power.size(), static_cast<std::size_t>(highest / rings.step) + 2));
    // Heights in metres have densities far below the usual floor of decibels.
    const double strongest = std::ranges::max(rings.power);
    for (double& power : rings.power)
      power = strongest > 0 ? 10 * std::log10(strongest) + power_to_db(power / strongest) : lowest_db;
    Figure figure =
        line_figure(limited_scale(view_.style, rings.step, highest, rings.frequency_unit),
                    view_.density ? density_label() : "Power (dB)", {{"", 0, rings.step, rings.power}});
    figure.y.from = std::max(figure.y.from, figure.y.to - view_.style.range_db.value_or(usual_range_db));
    return titled(std::move(figure),
                  view_.density ? "Power spectral density over all angles" : "Mean power over all angles");
  }

  Figure plane() const {
    Picture half = decibel_picture(engine_, spectrum_.amplitude, view_.style.range_db);
    half.label = view_.density ? density_label() : "Amplitude (dB)";
    if (view_.density) {
      const double offset_db = 10 * std::log10(density_per_squared_amplitude(spectrum_));
      half.low += offset_db;
      half.high += offset_db;
    }
    Figure figure = plane_figure(unfolded(engine_, std::move(half), {spectrum_.height, spectrum_.width}),
                                 spectrum_.down().centred_spectrum(spectrum_.height),
                                 spectrum_.across().centred_spectrum(spectrum_.width), view_.style);
    for (const ImagePeak& peak : notable_peaks(6))
      figure.markers.push_back({{peak.fx, peak.fy}, describe(peak, spectrum_.pixel.unit, "\u00B0")});
    return titled(std::move(figure), view_.density ? "Power spectral density" : "Amplitude spectrum");
  }

  Figure titled(Figure figure, const std::string& what) const {
    figure.title = view_.title;
    figure.subtitle = what + ", " + format_shape({spectrum_.height, spectrum_.width}) + ", " +
                      window_title(spectrum_.window);
    return figure;
  }

  Engine& engine_;
  ImageSpectrum spectrum_;
  ImageSpectrumView view_;
  Array<double> density_;
  std::vector<ImagePeak> listed_;
};

}  // namespace

std::string describe(const ImagePeak& peak, const std::string& unit, const std::string& degrees) {
  return rounded(peak.period()) + " " + unit + " at " + rounded(std::round(peak.angle_deg() * 10) / 10) +
         degrees;
}

Result view_of(Engine& engine, ImageSpectrum spectrum, const ImageSpectrumView& view) {
  require_consistent(spectrum);
  const auto report = std::make_shared<const ImageReport>(engine, std::move(spectrum), view);
  report->warn_of_noise();
  Result result{.table = [report] { return report->table(); },
                .figure = [report] { return report->figure(); },
                .summary = [report] { return report->summary(); },
                .is_answer = view.peaks > 0};
  if (view.peaks == 0 && !view.radial) result.array = [report] { return report->values(); };
  return result;
}

}  // namespace phasor::render
