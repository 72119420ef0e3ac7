#include "commands/spectrum.hpp"
#include "commands/spectrum_views.hpp"

namespace phasor::app {
namespace {

class ImageReport {
 public:
  ImageReport(const Job& job, ImageSpectrum spectrum, std::size_t peaks)
      : job_(job),
        settings_(job.settings().picture),
        spectrum_(std::move(spectrum)),
        peaks_(peaks),
        down_{spectrum_.height, 1 / spectrum_.pixel.y},
        across_{spectrum_.width, 1 / spectrum_.pixel.x},
        unit_("cycles/" + spectrum_.pixel.unit) {}

  ArrayView amplitudes() const { return spectrum_.amplitude; }

  io::Table amplitude_table() const {
    io::Table table{spectrum_.amplitude.size(), {}};
    add_frequency_columns(table, down_, across_, spectrum_.height);
    io::add_values(table, "amplitude", spectrum_.amplitude);
    return table;
  }

  io::Table peak_table() const {
    const std::vector<ImagePeak> found = peaks(peaks_);
    const auto column = [&](const char* name, auto field) {
      std::vector<float> values(found.size());
      std::ranges::transform(found, values.begin(), [&](const ImagePeak& peak) {
        return static_cast<float>(std::invoke(field, peak));
      });
      return io::column_of(name, std::move(values));
    };
    return {found.size(),
            {column("fy", &ImagePeak::fy), column("fx", &ImagePeak::fx), column("period", &ImagePeak::period),
             column("angle_deg", &ImagePeak::angle_deg), column("amplitude", &ImagePeak::amplitude),
             column("prominence_db", &ImagePeak::prominence_db)}};
  }

  io::Table radial_table() const {
    const RadialProfile profile = radial_profile(spectrum_);
    std::vector<double> frequencies(profile.power.size());
    for (std::size_t ring = 0; ring < frequencies.size(); ++ring)
      frequencies[ring] = static_cast<double>(ring) * profile.step;
    return {frequencies.size(),
            {io::column_of("frequency", frequencies), io::column_of("power", profile.power)}};
  }

  render::Figure radial_figure() const {
    RadialProfile profile = radial_profile(spectrum_);
    const double highest =
        profile.step * static_cast<double>(std::max<std::size_t>(profile.power.size() - 1, 1));
    for (double& power : profile.power) power = power_to_db(power);
    render::Figure figure = render::line_figure(limited_axis(settings_, profile.step, highest, unit_),
                                                "Power (dB)", {{"", 0, profile.step, profile.power}});
    figure.y.from = std::max(figure.y.from, figure.y.to - settings_.range_db.value_or(140));
    return titled(std::move(figure), "Mean power over all angles");
  }

  render::Figure plane() const {
    render::Picture half = render::decibel_picture(job_.engine(), spectrum_.amplitude, settings_.range_db);
    half.label = "Amplitude (dB)";
    render::Figure figure =
        plane_figure(render::unfolded(std::move(half), {spectrum_.height, spectrum_.width}), down_, across_,
                     unit_, settings_);
    for (const ImagePeak& peak : notable_peaks(6))
      figure.markers.push_back({{peak.fx, peak.fy}, describe(peak, spectrum_.pixel.unit, "\u00B0")});
    return titled(std::move(figure), "Amplitude spectrum");
  }

  std::vector<std::string> summary() const {
    std::vector<std::string> lines{job_.name() + ": " + format_shape({spectrum_.height, spectrum_.width}) +
                                   ", amplitudes up to " +
                                   rounded(render::value_range(spectrum_.amplitude).second)};
    if (peaks_ > 0) return lines;
    for (const ImagePeak& peak : notable_peaks(4))
      lines.push_back("  period " + describe(peak, spectrum_.pixel.unit) + ", amplitude " +
                      rounded(peak.amplitude, 3));
    if (lines.size() == 1) lines.emplace_back("  no periodic pattern stands out");
    return lines;
  }

 private:
  std::vector<ImagePeak> peaks(std::size_t count) const {
    return find_peaks(spectrum_, count, settings_.min_frequency, settings_.max_frequency);
  }

  /// Unless peaks were asked for, those that noise could have made are left out.
  std::vector<ImagePeak> notable_peaks(std::size_t count) const {
    if (peaks_ > 0) return peaks(peaks_);
    std::vector<ImagePeak> found = peaks(count);
    std::erase_if(found,
                  [](const ImagePeak& peak) { return peak.prominence_db < significant_prominence_db; });
    return found;
  }

  render::Figure titled(render::Figure figure, const std::string& what) const {
    figure.title = job_.name();
    figure.subtitle = what + ", " + format_shape({spectrum_.height, spectrum_.width}) + ", Hann window";
    return figure;
  }

  const Job& job_;
  const PictureSettings& settings_;
  ImageSpectrum spectrum_;
  std::size_t peaks_;
  FrequencyScale down_;
  FrequencyScale across_;
  std::string unit_;
};

}  // namespace

void deliver_image_spectrum(Job& job, const io::Data& image, const SpectrumRequest& request) {
  const ImageReport report(job, image_spectrum(job.engine(), image.values, job.pixel_size(image)),
                           request.peaks);
  const bool as_line = request.radial || first_plane(image.values).shape[0] == 1;
  Result result{.table =
                    [&] {
                      return request.peaks > 0 ? report.peak_table()
                             : request.radial  ? report.radial_table()
                                               : report.amplitude_table();
                    },
                .figure = [&] { return as_line ? report.radial_figure() : report.plane(); },
                .summary = [&] { return report.summary(); },
                .is_answer = request.peaks > 0};
  if (request.peaks == 0 && !request.radial) result.array = [&] { return report.amplitudes(); };
  job.deliver(result);
}

}  // namespace phasor::app
