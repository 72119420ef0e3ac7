#include "commands/filter_audio.hpp"

#include "commands/samples.hpp"
#include "run/audio_stream.hpp"

namespace phasor::app {

void AudioFilterCommand::add_flags(FlagSet& flags, Settings&) {
  flags.count("--harmonics", "notch the multiples too, up to N times", audio_.harmonics, 1, 10000);
}

void AudioFilterCommand::prepare(Settings&, const FilterFlags& shared) {
  if (audio_.harmonics > 1 && shared.tones.empty())
    fail_usage("--harmonics needs a frequency, such as --notch 50");
  audio_.lowpass = shared.lowpass;
  audio_.highpass = shared.highpass;
  audio_.notches = shared.tones;
}

void AudioFilterCommand::run(Job& job, io::Input& input, const FilterFlags&) const {
  if (!input.is_array()) {
    const auto reader = input.stream(true);
    return stream_to_outputs(
        job, *reader,
        *make_audio_filter(job.engine, reader->format().channels, reader->format().rate, audio_));
  }
  io::Data data = input.load();
  data.values = filtered_signal(job, data);
  deliver_filtered(job, std::move(data));
}

AnyArray AudioFilterCommand::filtered_signal(Job& job, io::Data& data) const {
  const Shape shape = data.values.shape();
  const auto reader = io::read_from_memory(std::move(data.values), data.rate, false);
  const auto filter = make_audio_filter(job.engine, reader->format().channels, data.rate, audio_);
  io::AudioCollector collector(ElementType::float32, reader->format().channels);
  const auto collect = [&](const ArrayView& block) { collector.add(block); };
  job.inputs.for_each_block(*reader, [&](const ArrayView& block) { filter->process(block, collect); });
  filter->finish(collect);
  AnyArray values = collector.take();
  values.resize(shape);
  return values;
}

}  // namespace phasor::app
