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
  auto [lag, rate, length, data, format] = lag_.measure(job, inputs, shared, true);
  if (inputs.b != nullptr) {
    job.messages.note(described(lag, rate), inputs.b->name());
    data.values = align_audio(job.engine, data.values, lag, length, data.rate / rate);
    data.rate = rate;
    // Markers and a place on the timeline would now be wrong.
    std::erase_if(format.blocks, [](const io::MetadataBlock& block) {
      return block.id == "bext" || block.id == "cue " || block.id == "smpl";
    });
  } else {
    job.messages.note("the second channel " + described(lag, rate));
    const AnyArray second = align_audio(job.engine, entry_of(data.values, 1), lag, length);
    std::copy_n(second.bytes(), second.byte_size(), data.values.bytes() + second.byte_size());
  }
  const bool is_array = (inputs.b != nullptr ? *inputs.b : inputs.a).is_array();
  is_array ? deliver_filtered(job, std::move(data)) : signal_to_outputs(job, std::move(data), format);
}

}  // namespace phasor::app
