#include "commands/spectrum.hpp"

#include <array>

#include "phasor/error.hpp"

namespace phasor::app {
namespace {

class Spectrum final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags.count("--peaks", "list the N strongest peaks, of each channel", request_.peaks);
    flags.group("Audio");
    flags.count("--frame", "samples in each of Welch's frames (8192)", request_.welch.frame, 2);
    add_window_flag(flags, request_.welch.window, "hann");
    flags.toggle("--density", "levels per hertz, for noise", request_.density);
    flags.group("Images");
    flags.toggle("--radial", "the mean power at each frequency, over all angles", request_.radial);
    add_pixel_size_flag(flags, settings);
    add_picture_flags(flags, settings, false, true);
  }

  void prepare(Settings&) override {
    if (request_.peaks > 0 && (request_.radial || request_.density))
      fail_usage("--peaks lists tones by their amplitude; drop --radial and --density");
  }

  void run(Job& job) const override {
    io::Input& input = job.open(0, io::ChannelChoice::mix, 6);
    if (input.kind() == io::Kind::audio) {
      if (request_.radial) throw Error(ErrorKind::input, "is audio, but --radial is for images; drop it");
      if (!job.settings().channel) input.options().channel.mode = io::ChannelChoice::keep;
      return deliver_audio_spectrum(job, input, request_);
    }
    const io::Data data = input.load();
    const bool has_unit = job.settings().pixel_size.has_value();
    if (data.values.shape().size() == 1 && !has_unit)
      throw Error(ErrorKind::input,
                  "is a signal with no sample rate; add --rate HZ (--rate 1 gives cycles per sample)");
    const WelchOptions usual;
    if (request_.density || request_.welch.frame != usual.frame || request_.welch.window != usual.window) {
      throw Error(
          ErrorKind::input,
          "is not audio, so --frame, --window and --density do not apply; drop them, or add --rate HZ");
    }
    deliver_image_spectrum(job, data, request_);
  }

 private:
  SpectrumRequest request_;
};

constexpr std::array spectrum_examples{
    Example{"a plot and its peaks, in the terminal", "phasor spectrum hum.wav"},
    Example{"a lattice's pitch in micrometres", "phasor spectrum halftone.png --peaks 2 --pixel-size 42.3um"},
};

}  // namespace

extern const CommandEntry spectrum_command{
    "spectrum",         "A calibrated spectrum of audio or an image, with its peaks",
    "INPUT... [flags]", spectrum_examples,
    create<Spectrum>,   "csv tsv json npy png tif pgm ppm svg raw"};

}  // namespace phasor::app
