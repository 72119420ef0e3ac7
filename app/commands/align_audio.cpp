#include "commands/align_audio.hpp"

namespace phasor::app {

void AudioAlignCommand::add_flags(FlagSet&, Settings&) {}

void AudioAlignCommand::run(Job&, const LagInputs&, const LagFlags&) const { fail_usage("not built yet"); }

}  // namespace phasor::app
