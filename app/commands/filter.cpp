#include "phasor/filter.hpp"

#include <array>

#include "commands/samples.hpp"
#include "commands/spectrum_views.hpp"
#include "phasor/error.hpp"
#include "run/audio_stream.hpp"

namespace phasor::app {
namespace {

double parse_cutoff(const std::string& text) {
  const double frequency = parse_frequency(text);
  if (frequency == 0) fail_expecting(text, "a frequency above 0");
  return frequency;
}

class Filter final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags.value("--lowpass", "F", "the -6 dB point: hertz, or cycles per pixel or unit", audio_.lowpass,
                parse_cutoff);
    flags.value("--highpass", "F", "likewise", audio_.highpass, parse_cutoff);
    flags
        .add("--notch", "F|FY,FX|auto", "remove a tone, a grating, or all gratings; may repeat",
             [this](const std::string& text) {
               const auto parts = split(text, ',');
               if (text == "auto") {
                 finds_notches_ = true;
               } else if (parts.size() == 2) {
                 gratings_.push_back({parse_real(parts[0]), parse_real(parts[1])});
               } else {
                 audio_.notches.push_back(parse_cutoff(text));
               }
             })
        .repeats = true;
    flags.group("Audio");
    flags.count("--harmonics", "notch the multiples too, up to N times", audio_.harmonics, 1, 10000);
    add_keep_partial_flag(flags, settings);
    flags.group("Images");
    flags.text("--mask", "FILE", "gains laid out like rfft2d's picture; white keeps", mask_path_);
    add_pixel_size_flag(flags, settings);
  }

  void prepare(Settings&) override {
    if (audio_.lowpass == 0 && audio_.highpass == 0 && audio_.notches.empty() && !is_for_images())
      fail_usage("filter needs --lowpass, --highpass, --notch or --mask");
    if (audio_.lowpass > 0 && audio_.highpass >= audio_.lowpass)
      fail_usage("--highpass must be below --lowpass, or nothing would pass");
    if (audio_.harmonics > 1 && audio_.notches.empty())
      fail_usage("--harmonics needs a frequency, such as --notch 50");
  }

  void run(Job& job) const override {
    io::Input& input = job.open(0, io::ChannelChoice::keep, 12);
    if (input.kind() == io::Kind::audio && is_for_images()) {
      throw Error(ErrorKind::input,
                  "is audio, but --mask, --notch auto and --notch FY,FX are for images; find the tone with "
                  "phasor spectrum, and give --notch HZ");
    }
    if (input.kind() == io::Kind::audio && !input.is_array()) {
      const auto reader = input.stream(true);
      return stream_to_outputs(
          job, *reader,
          *make_audio_filter(job.engine(), reader->format().channels, reader->format().rate, audio_));
    }
    io::Data data = input.load();
    data.values = data.kind == io::Kind::audio ? filtered_signal(job, data) : filtered_image(job, data);
    deliver(job, std::move(data));
  }

 private:
  bool is_for_images() const { return finds_notches_ || !gratings_.empty() || !mask_path_.empty(); }

  AnyArray filtered_signal(Job& job, io::Data& data) const {
    const Shape shape = data.values.shape();
    const auto reader = io::read_from_memory(std::move(data.values), data.rate, false);
    const auto filter = make_audio_filter(job.engine(), reader->format().channels, data.rate, audio_);
    io::AudioCollector collector(ElementType::float32, reader->format().channels);
    const auto collect = [&](const ArrayView& block) { collector.add(block); };
    job.for_each_block(*reader, [&](const ArrayView& block) { filter->process(block, collect); });
    filter->finish(collect);
    AnyArray values = collector.take();
    values.resize(shape);
    return values;
  }

  AnyArray filtered_image(Job& job, const io::Data& data) const {
    if (!audio_.notches.empty())
      throw Error(ErrorKind::input,
                  "is not audio, so a notch needs two frequencies; give --notch FY,FX or --notch auto, or "
                  "add --rate HZ");
    ImageFilterOptions options{audio_.lowpass, audio_.highpass, gratings_, {}, job.pixel_size(data)};
    if (finds_notches_) {
      const std::vector<ImagePeak> peaks =
          find_interference(image_spectrum(job.engine(), data.values, options.pixel));
      if (peaks.empty()) job.note("found no periodic pattern to remove");
      for (const ImagePeak& peak : peaks) {
        options.notches.push_back({peak.fy, peak.fx});
        job.note("--notch " + rounded(peak.fy, 5) + "," + rounded(peak.fx, 5) + " removes a period of " +
                 describe(peak, options.pixel.unit) + ", amplitude " + rounded(peak.amplitude, 3));
      }
    }
    AnyArray gains;
    if (!mask_path_.empty()) {
      const io::Data mask = job.open(mask_path_, {}).load();
      about(mask_path_, [&] { require_finite(mask.values); });
      const bool is_picture = mask.kind == io::Kind::image && is_integer(mask.stored_type);
      gains = converted(mask.values, ElementType::float32,
                        !is_picture                      ? 1
                        : size_of(mask.stored_type) == 1 ? 1.0 / 255
                                                         : 1.0 / 65535)
                  .values;
      options.mask = gains;
    }
    return filter_image(job.engine(), data.values, options);
  }

  /// npy and tif get the exact floats; the other formats get the input's type.
  static void deliver(Job& job, io::Data exact) {
    io::Data typed;
    for (const Destination& output : job.destinations()) {
      const Result as_floats = result_like_input(job, exact);
      const Format format = output.format.value_or(as_floats.pipe_format);
      const bool keeps_floats = format == Format::npy || format == Format::tif ||
                                (is_text(format) && !is_integer(exact.stored_type));
      if (keeps_floats || job.is_drawing(output)) {
        job.deliver_to(output, as_floats);
        continue;
      }
      if (typed.values.size() == 0) {
        typed = {exact.kind,
                 exact.format,
                 as_type(job, Array<float>(exact.values.view()), exact.stored_type),
                 exact.has_channel_axis,
                 exact.rate,
                 exact.stored_type,
                 {},
                 exact.is_column,
                 {}};
      }
      job.deliver_to(output, result_like_input(job, typed));
    }
  }

  AudioFilterOptions audio_;
  std::vector<ImageFilterOptions::Notch> gratings_;
  bool finds_notches_ = false;
  std::string mask_path_;
};

constexpr std::array filter_examples{
    Example{"remove mains hum", "phasor filter hum.wav --notch 50 --harmonics 5 -o clean.wav"},
    Example{"descreen a scan", "phasor filter halftone.png --notch auto -o smooth.png"},
};

}  // namespace

extern const CommandEntry filter_command{
    "filter",           "Low-pass, high-pass or notch audio or an image, with zero phase",
    "INPUT... [flags]", filter_examples,
    create<Filter>,     "csv tsv json npy png tif pgm ppm svg wav flac aiff raw"};

}  // namespace phasor::app
