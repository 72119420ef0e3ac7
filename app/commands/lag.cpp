#include <array>

#include "commands/shared/image_lag.hpp"
#include "commands/shared/signal_lag.hpp"
#include "phasor/render/lag_view.hpp"

namespace phasor::app {
namespace {

class Lag final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags_.add_to(flags, settings);
    add_picture_flags(flags, settings, false);
    flags.ignore({"--range", "--colormap"});
  }

  void prepare(Settings& settings) override {
    if (settings.channel && settings.channel->mode == io::ChannelChoice::all)
      fail_usage("lag compares one channel of each input; drop --channel all");
  }

  void run(Job& job) const override {
    const Pair inputs = flags_.channel ? Pair(job, kept_channels, kept_channels, kept_channels)
                                       : Pair(job, mixed_channels, mixed_channels, grey_or_channels);
    const render::LagView view{job.name(), flags_.drift, flags_.rotation};
    if (inputs.a.kind() == io::Kind::audio) {
      const SignalLag found = measure_signal_lag(job, inputs, flags_, false);
      return job.outputs.deliver(render::view_of(found.lag, found.rate, view));
    }
    if (inputs.b != nullptr) {
      const auto [a, b] = load_image_pair(job, inputs, measuring_options(flags_));
      return job.outputs.deliver(render::view_of(measure_image_pair(job, inputs, a, b, flags_), view));
    }
    std::vector<ImageLag> lags;
    StackRun(job, inputs.a, measuring_options(flags_), flags_.channel).for_each([&](AlignedPage page) {
      lags.push_back(std::move(page.lag));
    });
    job.outputs.deliver(render::view_of(std::move(lags), view));
  }

 private:
  LagFlags flags_;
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
                                      render::Content::drawing,
                                      Operands::pair_or_each};

}  // namespace phasor::app
