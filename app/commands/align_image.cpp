#include "commands/align_image.hpp"

namespace phasor::app {

void ImageAlignCommand::add_flags(FlagSet&, Settings&) {}

void ImageAlignCommand::run(Job&, const LagInputs&, const LagFlags&) const { fail_usage("not built yet"); }

}  // namespace phasor::app
