#include "commands/lag_audio.hpp"

namespace phasor::app {

void AudioLagCommand::add_flags(FlagSet& flags, Settings&) {
  flags.toggle("--drift", "allow for two clocks: the lag grows steadily from A's start", drift_);
}

AudioLag AudioLagCommand::measure(Job& job, const LagInputs& inputs, const io::Data& a, const io::Data* b,
                                  const LagFlags& shared) const {
  const AudioLagOptions options{shared.limit(a.rate), b != nullptr ? b->rate / a.rate : 1, drift_,
                                job.messages.warnings()};
  if (b == nullptr) {
    if (a.values.shape().size() != 2 || a.values.shape()[0] != 2)
      throw Error(ErrorKind::input,
                  "is not stereo audio, so there is nothing to compare it with; give a second file");
    require_finite(a.values);
    return measure_audio_lag(job.engine, entry_of(a.values, 0), entry_of(a.values, 1), options);
  }
  for (const auto& [input, data] : {std::pair(&inputs.a, &a), std::pair(inputs.b, b)}) {
    about(input->name(), [values = data->values.view()] {
      require_samples(values);
      require_finite(values);
    });
  }
  return measure_audio_lag(job.engine, a.values, b->values, options);
}

void AudioLagCommand::run(Job& job, const LagInputs& inputs, const LagFlags& shared) const {
  if (inputs.b == nullptr && !job.settings.channel) inputs.a.options().channel.mode = io::ChannelChoice::keep;
  const io::Data a = inputs.a.load();
  const io::Data b = inputs.b != nullptr ? inputs.b->load() : io::Data{};
  const AudioLag lag = measure(job, inputs, a, inputs.b != nullptr ? &b : nullptr, shared);
  io::Table row{1,
                {measured("lag_samples", lag.samples), measured("lag_ms", lag.samples / a.rate * 1e3, 1e7),
                 measured("polarity", lag.polarity), measured("confidence", lag.confidence, 1e3)}};
  if (drift_) row.columns.push_back(measured("drift_ppm", lag.drift_ppm));
  job.outputs.deliver(render::answer_of(std::move(row)));
}

}  // namespace phasor::app
