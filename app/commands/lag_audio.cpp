#include "commands/lag_audio.hpp"

#include "phasor/lag.hpp"

namespace phasor::app {

void AudioLagCommand::add_flags(FlagSet&, Settings&) {}

void AudioLagCommand::run(Job& job, const LagInputs& inputs, const LagFlags& shared) const {
  if (inputs.b == nullptr && !job.settings.channel) inputs.a.options().channel.mode = io::ChannelChoice::keep;
  inputs.a.options().working_bytes = 12;
  const io::Data a = inputs.a.load();
  const io::Data b = inputs.b != nullptr ? inputs.b->load() : io::Data{};
  if (inputs.b != nullptr) {
    about(inputs.a.name(), [&] { require_finite(a.values); });
    about(inputs.b->name(), [&] { require_finite(b.values); });
    if (a.rate != b.rate)
      throw Error(ErrorKind::input,
                  "has a rate of " + rounded(b.rate, 8) + " Hz but " + inputs.a.name() + " has " +
                      rounded(a.rate, 8) + " Hz; resample one: sox IN -r RATE OUT",
                  inputs.b->name());
  } else if (a.values.shape().size() != 2 || a.values.shape()[0] != 2) {
    throw Error(ErrorKind::input,
                "is not stereo audio, so there is nothing to compare it with; give a second file");
  }
  const AudioLag lag =
      inputs.b != nullptr
          ? find_audio_lag(job.engine, a.values, b.values, shared.limit(a.rate))
          : find_audio_lag(job.engine, entry_of(a.values, 0), entry_of(a.values, 1), shared.limit(a.rate));
  if (lag.confidence < doubtful_confidence)
    job.messages.warn(
        "the match is doubtful: the inputs are unrelated or featureless, or another lag fits nearly as well; "
        "--max-lag narrows the search");
  job.outputs.deliver(render::answer_of(
      {1,
       {measured("lag_samples", lag.samples), measured("lag_ms", lag.samples / a.rate * 1e3, 1e7),
        measured("polarity", lag.polarity), measured("confidence", lag.confidence, 1e3)}}));
}

}  // namespace phasor::app
