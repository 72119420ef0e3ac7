#include <array>

#include "args/frame_length.hpp"
#include "args/window_flag.hpp"
#include "commands/shared/signal_flags.hpp"
#include "phasor/render/audio_spectrum_view.hpp"

namespace phasor::app {
namespace {

class DistortionCommand final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags.count("--harmonics", "count harmonics up to the Nth (10)", options_.harmonics, 2);
    frame_.add_to(flags, "--frame", "each averaged frame (a second or more)", shortest_frame);
    add_window_flag(flags, options_.window, "kaiser");
    signal_.add_weighting_flag(flags);
    signal_.add_level_flags(flags, settings);
    add_keep_partial_flag(flags, settings);
    add_picture_flags(flags, settings, false);
    add_frequency_flags(flags, settings, [] { return true; });
    flags.ignore(Scope::images);
    flags.ignore({"--colormap"});
  }

  void prepare(Settings& settings) override {
    options_.min_hz = settings.style.min_frequency;
    options_.max_hz = settings.style.max_frequency;
  }

  void run(Job& job) const override {
    OpenSignal signal = signal_.open(job, job.inputs.open(0, kept_channels));
    signal.legend.require_one_unit();
    DistortionOptions options = options_;
    options.notify = job.messages.listener();
    options.frame = frame_.samples(signal.format.rate).value_or(0);
    options.weighting = signal.legend.weighting;
    options.labels = signal.legend.labels;
    options.is_full_scale_known = signal.range.has_value();
    signal_.prepare(job, signal, bytes_needed(job.engine, options, signal.format, signal.frames()));
    DistortionMeter meter(job.engine, signal.format, options);
    job.inputs.for_each_block(*signal.reader, [&](const ArrayView& block) { meter.add(block); });
    job.outputs.deliver(render::view_of(meter.finish(), signal.legend));
  }

 private:
  /// The tone and the offset alone take some 20 bins.
  static constexpr std::size_t shortest_frame = 64;

  DistortionOptions options_;
  FrameLength frame_;
  SignalFlags signal_;
};

constexpr std::array distortion_examples{
    Example{"a converter's figures, and its spectrum", "phasor distortion adc.wav"},
    Example{"over the audio band, as a figure",
            "phasor distortion adc.wav --min-frequency 20 --max-frequency 20k -o adc.png"},
};

}  // namespace

extern const CommandEntry distortion_command{"distortion",
                                             "THD, SINAD, SFDR and ENOB of a tone",
                                             "INPUT... [flags]",
                                             distortion_examples,
                                             create<DistortionCommand>,
                                             render::Content::drawing};

}  // namespace phasor::app
