#include "commands/align_audio.hpp"

#include <algorithm>
#include <cmath>

#include "commands/samples.hpp"
#include "run/audio_stream.hpp"

namespace phasor::app {
namespace {

std::string described(const AudioLag& lag, double rate) {
  const double samples = std::round(std::abs(lag.samples) * 1e3) / 1e3;
  std::string text = "was " + rounded(samples, 12) + " samples (" + rounded(samples / rate * 1e3, 7) +
                     " ms) " + (lag.samples < 0 ? "early" : "late");
  if (lag.polarity < 0) text += ", inverted";
  if (lag.drift_ppm != 0)
    text += ", drifting by " + rounded(std::round(lag.drift_ppm * 1e3) / 1e3 + 0.0, 7) + " ppm";
  return text;
}

}  // namespace

void AudioAlignCommand::run(Job& job, const LagInputs& inputs, const LagFlags& shared) const {
  io::Input& moving = inputs.b != nullptr ? *inputs.b : inputs.a;
  if (!job.settings.channel) moving.options().channel.mode = io::ChannelChoice::keep;
  io::Data a = inputs.b != nullptr ? inputs.a.load() : io::Data{};
  io::AudioFormat format;
  io::Data data = load_signal(job, moving, format);

  if (inputs.b != nullptr) {
    const AudioLag lag = lag_.measure(job, inputs, a, &data, shared);
    job.messages.notes(moving.name())(described(lag, a.rate));
    const std::size_t length = std::exchange(a.values, {}).shape().back();
    data.values = align_audio(job.engine, data.values, lag, length, data.rate / a.rate);
    data.rate = a.rate;
    // Markers and a place on the timeline would now be wrong.
    std::erase_if(format.blocks, [](const io::MetadataBlock& block) {
      return block.id == "bext" || block.id == "cue " || block.id == "smpl";
    });
  } else {
    const AudioLag lag = lag_.measure(job, inputs, data, nullptr, shared);
    job.messages.note("the second channel " + described(lag, data.rate));
    const AnyArray second =
        align_audio(job.engine, entry_of(data.values, 1), lag, data.values.shape().back());
    std::copy_n(second.bytes(), second.byte_size(), data.values.bytes() + second.byte_size());
  }
  moving.is_array() ? deliver_filtered(job, std::move(data))
                    : signal_to_outputs(job, std::move(data), format);
}

}  // namespace phasor::app
