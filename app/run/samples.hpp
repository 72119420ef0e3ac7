#pragma once

#include "phasor/stream.hpp"
#include "run/job.hpp"

/// Writing for `delay`, `filter` and `align`, which give back the kind of thing that came in.
namespace phasor::app {

/// The type that text, raw and sound get. NPY and TIFF always get the values as they are.
enum class Rounding { none, to_stored_type };

/// Opens the outputs of -o for what a processor makes of the input's stream, which is `extra_frames` longer.
/// It refuses the job unless the processor's `bytes` fit beside them.
render::Writer open_stream(Job& job, io::Input& input, const io::AudioReader& reader,
                           std::uint64_t extra_frames, Rounding rounding, double bytes);
/// Runs the stream through the processor, and finishes those outputs.
void stream_to_outputs(Job& job, io::AudioReader& reader, StreamProcessor& processor, render::Writer& writer);

/// Writes a whole signal at its own rate and length, and otherwise in a recording's format.
void deliver_recording(Job& job, io::Data signal, io::AudioFormat format);

/// A writer for pages that are like `first`, and fill the axes `pages`.
render::Writer open_pages(Job& job, const io::Data& first, Shape pages, Rounding rounding = Rounding::none,
                          const std::string& role = {});

/// Writes a whole image, array or table.
void deliver_samples(Job& job, io::Data data, Rounding rounding = Rounding::none,
                     const std::string& role = {});

}  // namespace phasor::app
