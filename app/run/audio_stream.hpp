#pragma once

#include "phasor/stream.hpp"
#include "run/job.hpp"

namespace phasor::app {

/// Runs audio through a processor to all of a job's outputs. Audio and text formats are written as it flows.
/// The output is `extra_frames` longer than the input.
void stream_to_outputs(Job& job, io::AudioReader& reader, StreamProcessor& processor,
                       std::uint64_t extra_frames = 0);

/// Writes a whole signal at its own rate and length, and otherwise in this format.
void signal_to_outputs(Job& job, io::Data signal, io::AudioFormat format);

}  // namespace phasor::app
