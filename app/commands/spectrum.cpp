#include <array>

#include "commands/spectrum_audio.hpp"
#include "commands/spectrum_image.hpp"

namespace phasor::app {
namespace {

class Spectrum final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    using Trend = SpectrumFlags::Trend;
    flags.count("--peaks", "list the N strongest peaks, of each channel", shared_.peaks);
    flags.toggle("--density", "power per unit of frequency, for noise", shared_.density);
    add_window_flag(flags, shared_.window, "hann");
    flags.choice("--detrend", "what to subtract", shared_.detrend,
                 Choices<Trend>{{"none", Trend::none},
                                {"mean", Trend::mean},
                                {"linear", Trend::linear},
                                {"plane", Trend::plane}});
    add_pixel_size_flag(flags, settings);
    flags.group("Signals", Suits::signals);
    audio_.add_flags(flags, settings);
    flags.group("Images", Suits::images);
    image_.add_flags(flags, settings);
    add_picture_flags(flags, settings, false, true);
  }

  void prepare(Settings& settings) override {
    if (shared_.peaks > 0 && shared_.density)
      fail_usage("--peaks lists tones by their amplitude; drop --density");
    audio_.prepare(settings, shared_);
    image_.prepare(settings, shared_);
  }

  void run(Job& job) const override {
    io::Input& input = job.inputs.open(0, io::ChannelChoice::mix);
    job.inputs.reject_unfit_flags(input);
    input.is_signal() ? audio_.run(job, input, shared_) : image_.run(job, input, shared_);
  }

 private:
  SpectrumFlags shared_;
  AudioSpectrumCommand audio_;
  ImageSpectrumCommand image_;
};

constexpr std::array spectrum_examples{
    Example{"a plot and its peaks, in the terminal", "phasor spectrum hum.wav"},
    Example{"A-weighted third octaves in dB SPL",
            "phasor spectrum hum.wav --bands third --weighting a --calibrate calibrator.wav=94"},
    Example{"a vibration PSD in g^2/Hz", "phasor spectrum pump.csv --unit auto --density -o psd.png"},
    Example{"a lattice's pitch in micrometres", "phasor spectrum halftone.png --peaks 2 --pixel-size 42.3um"},
};

}  // namespace

extern const CommandEntry spectrum_command{
    "spectrum",         "A calibrated spectrum of audio or an image, with its peaks",
    "INPUT... [flags]", spectrum_examples,
    create<Spectrum>,   render::Content::drawing};

}  // namespace phasor::app
