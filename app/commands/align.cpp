#include <array>

#include "commands/align_audio.hpp"
#include "commands/align_image.hpp"

namespace phasor::app {
namespace {

class Align final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    shared_.add_to(flags, settings);
    flags.group("Signals", Suits::signals);
    audio_.add_flags(flags, settings);
    flags.group("Images", Suits::images);
    image_.add_flags(flags, settings);
  }

  void run(Job& job) const override {
    const LagInputs inputs(job);
    inputs.a.kind() == io::Kind::audio ? audio_.run(job, inputs, shared_) : image_.run(job, inputs, shared_);
  }

 private:
  LagFlags shared_;
  AudioAlignCommand audio_;
  ImageAlignCommand image_;
};

constexpr std::array align_examples{
    Example{"line up two microphones", "phasor align mics.wav -o together.wav"},
    Example{"one tile in the frame of another", "phasor align tile-a.png tile-b.png -o moved.png"},
    Example{"steady a stack, and average it", "phasor align drift.tif -o steady.tif --average mean.tif"},
};

}  // namespace

extern const CommandEntry align_command{"align",
                                        "Move B onto A, or steady and average a stack",
                                        "A [B] [flags]",
                                        align_examples,
                                        create<Align>,
                                        render::Content::sound,
                                        Operands::pair_or_each};

}  // namespace phasor::app
