#include <array>

#include "commands/filter_audio.hpp"
#include "commands/filter_image.hpp"

namespace phasor::app {
namespace {

class Filter final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags.value("--lowpass", "F", "the -6 dB point: hertz, or cycles per pixel or unit", shared_.lowpass,
                parse_positive_frequency);
    flags.value("--highpass", "F", "likewise", shared_.highpass, parse_positive_frequency);
    flags
        .add("--notch", "F|FY,FX|auto", "remove a tone, a grating, or all gratings; may repeat",
             [this](const std::string& text) { add_notch(text); })
        .repeats = true;
    flags.text("--kernel", "FILE", "convolve with an impulse response, or a centred kernel",
               shared_.kernel_path);
    add_keep_partial_flag(flags, settings);
    add_pixel_size_flag(flags, settings);
    flags.group("Signals", Suits::signals);
    audio_.add_flags(flags, settings);
    flags.group("Images", Suits::images);
    image_.add_flags(flags, settings);
  }

  void prepare(Settings& settings) override {
    const bool has_cutoff = shared_.lowpass > 0 || shared_.highpass > 0;
    if (!has_cutoff && shared_.tones.empty() && !has_gratings() && shared_.kernel_path.empty() &&
        !image_.has_work())
      fail_usage("filter needs --lowpass, --highpass, --notch, --kernel, --mask, --stripes or --deconvolve");
    if (shared_.lowpass > 0 && shared_.highpass >= shared_.lowpass)
      fail_usage("--highpass must be below --lowpass, or nothing would pass");
    audio_.prepare(settings, shared_);
    image_.prepare(settings, shared_);
  }

  void run(Job& job) const override {
    io::Input& input = job.inputs.open(0, io::ChannelChoice::keep, 12);
    Inputs::reject_complex_signal(input);
    const bool is_audio = input.kind() == io::Kind::audio;
    if (is_audio && has_gratings()) {
      throw Error(ErrorKind::input,
                  "is audio, but --notch auto and --notch FY,FX are for images; find the tone with phasor "
                  "spectrum, and give --notch HZ");
    }
    if (!is_audio && !shared_.tones.empty()) {
      throw Error(ErrorKind::input,
                  "is not audio, so a notch needs two frequencies; give --notch FY,FX or --notch auto, or "
                  "add --rate HZ");
    }
    job.inputs.reject_unfit_flags(input);
    is_audio ? audio_.run(job, input, shared_) : image_.run(job, input, shared_);
  }

 private:
  void add_notch(const std::string& text) {
    const auto parts = split(text, ',');
    if (text == "auto") {
      shared_.finds_gratings = true;
    } else if (parts.size() == 2) {
      shared_.gratings.push_back({parse_real(parts[0]), parse_real(parts[1])});
    } else {
      shared_.tones.push_back(parse_positive_frequency(text));
    }
  }

  bool has_gratings() const { return shared_.finds_gratings || !shared_.gratings.empty(); }

  FilterFlags shared_;
  AudioFilterCommand audio_;
  ImageFilterCommand image_;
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
