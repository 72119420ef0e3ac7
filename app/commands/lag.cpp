#include <array>

#include "commands/lag_audio.hpp"
#include "commands/lag_image.hpp"
#include "commands/pair_command.hpp"

namespace phasor::app {
namespace {

class Lag final : public PairCommand<AudioLagCommand, ImageLagCommand> {
 public:
  void prepare(Settings& settings) override {
    if (settings.channel && settings.channel->mode == io::ChannelChoice::all)
      fail_usage("lag compares one channel of each input; drop --channel all");
  }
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
