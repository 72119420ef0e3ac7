#include <array>

#include "commands/align_audio.hpp"
#include "commands/align_image.hpp"
#include "commands/pair_command.hpp"

namespace phasor::app {
namespace {

using Align = PairCommand<AudioAlignCommand, ImageAlignCommand>;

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
