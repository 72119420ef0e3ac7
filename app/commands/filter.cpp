#include "phasor/filter.hpp"

#include <array>
#include <cmath>

#include "phasor/render/image_spectrum_view.hpp"
#include "run/pages.hpp"
#include "run/samples.hpp"
#include "run/whole_signal.hpp"

namespace phasor::app {
namespace {

/// [taps] or [channels, taps]. A kernel without a rate counts samples.
AnyArray load_impulse_response(Job& job, const std::string& path, double rate) {
  io::Input& input = job.inputs.open(path, {.channel = {io::ChannelChoice::keep}});
  return about(input.name(), [&] {
    if (input.kind() == io::Kind::image)
      throw Error(ErrorKind::input,
                  "is an image, but audio needs an impulse response; give audio, NPY or CSV");
    io::Data kernel = input.load();
    constexpr double same_rate = 1e-5;  // a table's rate comes from rounded times
    if (kernel.rate > 0 && std::abs(kernel.rate / rate - 1) > same_rate) {
      throw Error(ErrorKind::input, "has a rate of " + rounded(kernel.rate, 8) + " Hz but " + job.name() +
                                        " has " + rounded(rate, 8) + " Hz; resample one: sox IN -r RATE OUT");
    }
    require_samples(kernel.values);
    require_finite(kernel.values);
    if (const Shape& shape = kernel.values.shape(); kernel.rate == 0 && (shape.empty() || shape.back() == 1))
      kernel.values.resize({kernel.values.size()});
    return AnyArray(std::move(kernel.values).take<float>());
  });
}

/// A mask, a kernel or a point-spread function; no values if there is no path.
io::Data load_operand(Job& job, const std::string& path) {
  if (path.empty()) return {};
  io::Data data = job.inputs.open(path, {}).load();
  about(io::input_name(path), [&] {
    if (data.kind == io::Kind::audio)
      throw Error(ErrorKind::input, "is a signal, but an image needs a 2-D array or another image here");
    require_samples(data.values);
    require_finite(data.values);
  });
  return data;
}

/// White stands for 1 in a picture.
Array<float> mask_gains(const io::Data& mask, const Notify& notify) {
  if (mask.kind != io::Kind::image || !is_integer(mask.stored_type))
    return std::move(converted(mask.values, ElementType::float32).values).take<float>();
  return mask_from_picture(
      mask.values, mask.white.value_or(size_of(mask.stored_type) == 1 ? UINT8_MAX : UINT16_MAX), notify);
}

void add_found_notches(Job& job, UniformPages& pages, ImageFilterOptions& options) {
  ImageSpectrumAverage average(job.engine, options.pixel);
  pages.for_each([&](const io::Data& page) { average.add(page.values); });
  const std::vector<ImagePeak> peaks = find_interference(average.finish(), options.notify);
  if (peaks.empty()) job.messages.note("found no periodic pattern to remove");
  for (const ImagePeak& peak : peaks) {
    options.notches.push_back({peak.fy, peak.fx});
    job.messages.note("--notch " + rounded(peak.fy, 5) + "," + rounded(peak.fx, 5) + " removes a period of " +
                      render::describe(peak, options.pixel.unit) + ", amplitude " +
                      rounded(peak.amplitude, 3));
  }
}

void state_filter_memory(const Job& job, io::Input& input, ImageFilterOptions options, bool finds_gratings) {
  // The file's own pixel size is not known before it is read.
  options.pixel = job.settings.pixel_size.value_or(PixelSize{});
  options.find_notches = finds_gratings;
  state_page_memory(
      input, [&engine = job.engine, options, form = PageForm(input)](std::size_t height, std::size_t width) {
        return bytes_needed(engine, options, height, width, form.channels);
      });
}

class Filter final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags.value("--lowpass", "F", "the -6 dB point: hertz, or cycles per pixel or unit", audio_.lowpass,
                parse_positive_frequency);
    flags.value("--highpass", "F", "likewise", audio_.highpass, parse_positive_frequency);
    flags
        .add("--notch", "F|FY,FX|auto", "remove a tone, a grating, or all gratings; may repeat",
             [this](const std::string& text) { add_notch(text); })
        .repeats = true;
    add_side_input_flag(flags, settings, "--kernel", "FILE",
                        "convolve with an impulse response, or a centred kernel", kernel_path_);
    add_keep_partial_flag(flags, settings);
    add_pixel_size_flag(flags, settings)
        .only_for("--lowpass, --highpass, --notch and --stripes",
                  [this](const Scopes&) { return has_frequencies() || stripes_deg_; });
    flags.group("Signals", Scope::signals);
    flags.count("--harmonics", "notch the multiples too, up to N times", audio_.harmonics, 1, most_harmonics)
        .only_for("--notch", [this](const Scopes&) { return !audio_.notches.empty(); });
    flags
        .value("--notch-width", "HZ", "between the -6 dB points of every notch", audio_.notch_width,
               parse_positive_frequency)
        .needs("--notch");
    flags.toggle("--tail", "lengthen the output until --kernel has rung out", audio_.tail).needs("--kernel");
    flags.group("Images", Scope::images);
    add_side_input_flag(flags, settings, "--mask", "FILE",
                        "gains laid out like rfft2d's picture or its bins; white keeps", mask_path_);
    flags.value("--stripes", "ANGLE",
                "remove streaks; the angle points across them, so 0 is for vertical ones", stripes_deg_,
                parse_real);
    add_side_input_flag(flags, settings, "--deconvolve", "PSF_FILE",
                        "undo the blur of this point-spread function", psf_path_);
    flags.count("--iterations", "by Richardson-Lucy; 10 to 50 is usual", iterations_, 1, most_lucy_iterations)
        .needs("--deconvolve")
        .excludes("--wiener");
    flags
        .value("--wiener", "K", "or by the gain H* / (|H|^2 + K); 0.001 is usual", wiener_,
               [](const std::string& text) {
                 const double ratio = parse_real(text);
                 if (ratio <= 0) fail_expecting(text, "a number above 0");
                 return ratio;
               })
        .needs("--deconvolve");
  }

  void prepare(Settings&) override {
    if (!has_frequencies() && kernel_path_.empty() && mask_path_.empty() && !stripes_deg_ &&
        psf_path_.empty())
      fail_usage("filter needs --lowpass, --highpass, --notch, --kernel, --mask, --stripes or --deconvolve");
    if (audio_.lowpass > 0 && audio_.highpass >= audio_.lowpass)
      fail_usage("--highpass must be below --lowpass, or nothing would pass");
    if ((audio_.harmonics > 1 || audio_.notch_width > 0) && audio_.notches.empty())
      fail_usage("--harmonics and --notch-width need a frequency, such as --notch 50");
    if (!psf_path_.empty() && iterations_ == 0 && wiener_ == 0)
      fail_usage("--deconvolve needs one method; give --iterations 20 or --wiener 0.001, for example");
  }

  void run(Job& job) const override {
    io::Input& input = job.inputs.open(0, kept_channels);
    Inputs::reject_complex_signal(input);
    const bool is_audio = input.kind() == io::Kind::audio;
    if (is_audio && has_gratings()) {
      throw Error(ErrorKind::input,
                  "is audio, but --notch auto and --notch FY,FX are for images; find the tone with phasor "
                  "spectrum, and give --notch HZ");
    }
    if (!is_audio && !audio_.notches.empty()) {
      throw Error(ErrorKind::input,
                  "is not audio, so a notch needs two frequencies; give --notch FY,FX or --notch auto, or "
                  "add --rate HZ");
    }
    job.inputs.reject_unfit_flags(input);
    is_audio ? filter_signal(job, input) : filter_pages(job, input);
  }

 private:
  static constexpr std::size_t most_harmonics = 10000;
  static constexpr std::size_t most_lucy_iterations = 100000;

  void add_notch(const std::string& text) {
    const auto parts = split(text, ',');
    if (text == "auto") {
      finds_gratings_ = true;
    } else if (parts.size() == 2) {
      gratings_.push_back({parse_real(parts[0]), parse_real(parts[1])});
    } else {
      audio_.notches.push_back(parse_positive_frequency(text));
    }
  }

  bool has_gratings() const { return finds_gratings_ || !gratings_.empty(); }

  bool has_frequencies() const {
    return audio_.lowpass > 0 || audio_.highpass > 0 || !audio_.notches.empty() || has_gratings();
  }

  void filter_signal(Job& job, io::Input& input) const {
    const auto reader = job.inputs.stream(input);
    const io::AudioFormat& format = reader->format();
    const AnyArray kernel =
        kernel_path_.empty() ? AnyArray() : load_impulse_response(job, kernel_path_, format.rate);
    AudioFilterOptions options = audio_;
    if (!kernel_path_.empty()) options.kernel = kernel;
    options.full_scale = io::full_scale(format.type);
    options.live = format.is_live;
    render::Writer writer =
        open_stream(job, input, *reader, options.added_frames(), Rounding::to_stored_type,
                    bytes_needed(job.engine, options, {format.channels, format.rate}, known_frames(format)));
    stream_to_outputs(job, *reader, *make_audio_filter(job.engine, format.channels, format.rate, options),
                      writer);
  }

  void filter_pages(Job& job, io::Input& input) const {
    const Array<float> mask =
        mask_path_.empty()
            ? Array<float>()
            : mask_gains(load_operand(job, mask_path_), job.messages.listener(io::input_name(mask_path_)));
    const io::Data kernel = load_operand(job, kernel_path_);
    const io::Data psf = load_operand(job, psf_path_);
    ImageFilterOptions options{.lowpass = audio_.lowpass,
                               .highpass = audio_.highpass,
                               .notches = gratings_,
                               .stripes_deg = stripes_deg_,
                               .notify = job.messages.listener()};
    if (!mask_path_.empty()) options.mask = mask;
    if (!kernel_path_.empty()) options.kernel = kernel.values;
    if (!psf_path_.empty()) options.deconvolution = Deconvolution{psf.values, iterations_, wiener_};
    state_filter_memory(job, input, options, finds_gratings_);

    UniformPages pages(job, input);
    if (const auto doubt = io::resembles_recording(pages.first()); doubt && !job.settings.pixel_size)
      job.messages.warn(*doubt);
    // A file's calibration matters only to filters that name a frequency.
    if (has_frequencies() || job.settings.pixel_size || job.settings.automatic_pixel_size)
      options.pixel = job.inputs.pixel_size(pages.first());
    if (finds_gratings_) add_found_notches(job, pages, options);
    render::Writer writer = open_pages(job, pages.first(), pages.axes(), Rounding::to_stored_type);
    pages.for_each(
        [&](const io::Data& page) { writer.append_page(filter_image(job.engine, page.values, options)); });
    writer.finish();
  }

  /// Its cut-offs are those of an image too.
  AudioFilterOptions audio_;
  std::string kernel_path_;
  std::vector<ImageFilterOptions::Notch> gratings_;
  bool finds_gratings_ = false;
  std::string mask_path_;
  std::optional<double> stripes_deg_;
  std::string psf_path_;
  std::size_t iterations_ = 0;
  double wiener_ = 0;
};

constexpr std::array filter_examples{
    Example{"remove mains hum", "phasor filter hum.wav --notch 50 --harmonics 5 -o clean.wav"},
    Example{"a narrow notch spares a voice",
            "phasor filter hum.wav --notch 50.1 --notch-width 2 -o clean.wav"},
    Example{"descreen a scan", "phasor filter halftone.png --notch auto -o smooth.png"},
    Example{"undo a known blur",
            "phasor filter blurred.png --deconvolve psf.csv --iterations 30 -o sharp.png"},
};

}  // namespace

extern const CommandEntry filter_command{
    "filter",           "Cut, notch, convolve or deblur audio or an image",
    "INPUT... [flags]", filter_examples,
    create<Filter>,     render::Content::sound};

}  // namespace phasor::app
