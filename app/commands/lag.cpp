#include <array>

#include "commands/lag_audio.hpp"
#include "commands/lag_image.hpp"

namespace phasor::app {
namespace {

class Lag final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    shared_.add_to(flags, settings);
    flags.group("Signals", Suits::signals);
    audio_.add_flags(flags, settings);
    flags.group("Images", Suits::images);
    image_.add_flags(flags, settings);
  }

  void prepare(Settings& settings) override {
    if (settings.channel && settings.channel->mode == io::ChannelChoice::all)
      fail_usage("lag compares one channel of each input; drop --channel all");
  }

  void run(Job& job) const override {
    const LagInputs inputs(job);
    inputs.a.kind() == io::Kind::audio ? audio_.run(job, inputs, shared_) : image_.run(job, inputs, shared_);
  }

 private:
  LagFlags shared_;
  AudioLagCommand audio_;
  ImageLagCommand image_;
};

constexpr std::array lag_examples{
    Example{"how late the second microphone is", "phasor lag mics.wav"},
    Example{"how far one tile is from another", "phasor lag tile-a.png tile-b.png"},
    Example{"and how far it is turned", "phasor lag tile-a.png turned.png --rotation"},
    Example{"how a stack drifts", "phasor lag drift.tif"},
};

}  // namespace

extern const CommandEntry lag_command{"lag",
                                      "How far B is behind A, for recordings, channels, images or pages",
                                      "A [B] [flags]",
                                      lag_examples,
                                      create<Lag>,
                                      render::Content::values,
                                      Operands::pair_or_each};

}  // namespace phasor::app
