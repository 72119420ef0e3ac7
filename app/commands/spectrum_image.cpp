#include "commands/spectrum_image.hpp"
#include "phasor/render/frequencies.hpp"

namespace phasor::app {
namespace {

class ImageReport {
 public:
  ImageReport(const Job& job, ImageSpectrum spectrum, std::size_t peaks)
      : job_(job),
        settings_(job.settings.style),
        spectrum_(std::move(spectrum)),
        peaks_(peaks),
        down_(sampling_of_pixels(spectrum_.pixel.y, spectrum_.pixel.unit)),
        across_(sampling_of_pixels(spectrum_.pixel.x, spectrum_.pixel.unit)),
        unit_("cycles/" + spectrum_.pixel.unit) {}

  ArrayView amplitudes() const { return spectrum_.amplitude; }

  io::Table amplitude_table() const {
    io::Table table{spectrum_.amplitude.size(), {}};
    render::add_frequency_columns(table, down_.whole_spectrum(spectrum_.height),
                                  across_.half_spectrum(spectrum_.width));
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
    render::Figure figure =
        render::line_figure(render::limited_scale(settings_, profile.step, highest, unit_), "Power (dB)",
                            {{"", 0, profile.step, profile.power}});
    figure.y.from = std::max(figure.y.from, figure.y.to - settings_.range_db.value_or(140));
    return titled(std::move(figure), "Mean power over all angles");
  }

  render::Figure plane() const {
    render::Picture half = render::decibel_picture(job_.engine, spectrum_.amplitude, settings_.range_db);
    half.label = "Amplitude (dB)";
    render::Figure figure = render::plane_figure(
        render::unfolded(std::move(half), {spectrum_.height, spectrum_.width}),
        down_.centred_spectrum(spectrum_.height), across_.centred_spectrum(spectrum_.width), settings_);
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
  const render::Style& settings_;
  ImageSpectrum spectrum_;
  std::size_t peaks_;
  Sampling down_;
  Sampling across_;
  std::string unit_;
};

}  // namespace

void ImageSpectrumCommand::add_flags(FlagSet& flags, Settings&) {
  flags.toggle("--radial", "the mean power at each frequency, over all angles", radial_);
}

void ImageSpectrumCommand::prepare(Settings&, const SpectrumFlags& shared) {
  if (shared.peaks > 0 && radial_) fail_usage("--peaks lists tones by their amplitude; drop --radial");
}

void ImageSpectrumCommand::run(Job& job, io::Input& input, const SpectrumFlags& request) const {
  input.options().working_bytes = 6;
  const io::Data image = input.load();
  if (image.values.shape().size() == 1 && !job.settings.pixel_size)
    throw Error(ErrorKind::input,
                "is a signal with no sample rate; add --rate HZ (--rate 1 gives cycles per sample)");
  if (request.density || request.window.value_or(Window::hann) != Window::hann)
    throw Error(ErrorKind::input,
                "is not audio, so --window and --density do not apply; drop them, or add --rate HZ");
  const ImageReport report(job, image_spectrum(job.engine, image.values, job.inputs.pixel_size(image)),
                           request.peaks);
  const bool as_line = radial_ || first_plane(image.values).shape[0] == 1;
  render::Result result{.table =
                            [&] {
                              return request.peaks > 0 ? report.peak_table()
                                     : radial_         ? report.radial_table()
                                                       : report.amplitude_table();
                            },
                        .figure = [&] { return as_line ? report.radial_figure() : report.plane(); },
                        .summary = [&] { return report.summary(); },
                        .is_answer = request.peaks > 0};
  if (request.peaks == 0 && !radial_) result.array = [&] { return report.amplitudes(); };
  job.outputs.deliver(result);
}

}  // namespace phasor::app
