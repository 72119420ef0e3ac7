#pragma once

#include "phasor/stream.hpp"
#include "run/job.hpp"

namespace phasor::app {

/// The same stream, read while the job computes, unless the user allows only one thread.
std::unique_ptr<io::AudioReader> overlapped(const Job& job, std::unique_ptr<io::AudioReader> reader);

/// Runs audio through a processor to all of a job's outputs. Audio and text formats are written as it flows.
/// The output is `extra_frames` longer than the input.
void stream_to_outputs(Job& job, io::AudioReader& reader, StreamProcessor& processor,
                       std::uint64_t extra_frames = 0);

/// Writes a whole signal at its own rate and length, and otherwise in this format.
void signal_to_outputs(Job& job, io::Data signal, io::AudioFormat format);

}  // namespace phasor::app
