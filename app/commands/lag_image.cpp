#include "commands/lag_image.hpp"

#include "phasor/lag.hpp"

namespace phasor::app {

void ImageLagCommand::add_flags(FlagSet&, Settings&) {}

void ImageLagCommand::run(Job& job, const LagInputs& inputs, const LagFlags& shared) const {
  if (inputs.b == nullptr)
    throw Error(ErrorKind::input,
                "is not stereo audio, so there is nothing to compare it with; give a second file");
  inputs.a.options().working_bytes = inputs.b->options().working_bytes = 12;
  const io::Data a = inputs.a.load();
  const io::Data b = inputs.b->load();
  about(inputs.a.name(), [&] { require_finite(a.values); });
  about(inputs.b->name(), [&] { require_finite(b.values); });
  if (a.values.shape().size() == 1)
    throw Error(ErrorKind::input, codes::needs_rate, "is a signal with no sample rate");
  const ImageLag lag = find_image_lag(job.engine, a.values, b.values, shared.limit(0));
  if (lag.confidence < doubtful_confidence)
    job.messages.warn(
        "the match is doubtful: the inputs are unrelated or featureless, or another lag fits nearly as well; "
        "--max-lag narrows the search");
  job.outputs.deliver(render::answer_of({1,
                                         {measured("dy", lag.dy, 1e3), measured("dx", lag.dx, 1e3),
                                          measured("confidence", lag.confidence, 1e3)}}));
}

}  // namespace phasor::app
