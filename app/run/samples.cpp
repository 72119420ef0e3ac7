#include "run/samples.hpp"

#include "run/whole_signal.hpp"

namespace phasor::app {
namespace {

std::shared_ptr<const io::Data> meaning_of(const io::Data& data) {
  return std::make_shared<const io::Data>(data.with_values({}));
}

/// The input's own format, for a pipe.
std::string format_like(const io::Data& data) {
  if (data.format != "netpbm") return render::format_like(data.format, false);
  const std::size_t channels = data.has_channel_axis ? data.values.shape().front() : 1;
  return !is_integer(data.stored_type) ? "tif" : channels == 1 ? "pgm" : channels == 3 ? "ppm" : "png";
}

/// `array` is null for a recording.
render::Writer open_signal(Job& job, const io::AudioFormat& format, const io::Data* array, Rounding rounding,
                           double other_bytes = 0) {
  io::Data like = array != nullptr ? array->with_values({}) : io::Data();
  like.kind = io::Kind::audio;
  const auto& channel = job.settings.channel;
  like.has_channel_axis = format.channels > 1 || (channel && channel->mode == io::ChannelChoice::all);
  render::Writer writer =
      job.outputs.open({.pieces = render::Pieces::blocks,
                        .like = meaning_of(like),
                        .audio = format,
                        .is_recording = array == nullptr,
                        .keeps_stored_type = array != nullptr && rounding == Rounding::to_stored_type},
                       array != nullptr ? format_like(*array) : render::format_like(format.container, true));
  require_memory(other_bytes +
                 writer.bytes_needed(static_cast<double>(format.channels * size_of(format.value_type()))));
  return writer;
}

}  // namespace

render::Writer open_stream(Job& job, io::Input& input, const io::AudioReader& reader,
                           std::uint64_t extra_frames, Rounding rounding, double bytes) {
  io::AudioFormat format = reader.format();
  if (format.frames) *format.frames += extra_frames;
  format.frames_are_exact = format.frames_are_exact && !job.settings.keep_partial;
  const io::Data array = input.metadata();
  return open_signal(job, format, input.is_array() ? &array : nullptr, rounding,
                     bytes + reading_bytes(reader.format()));
}

void stream_to_outputs(Job& job, io::AudioReader& reader, StreamProcessor& processor,
                       render::Writer& writer) {
  const StreamProcessor::Emit emit = [&](const ArrayView& block) { writer.append_block(block); };
  job.inputs.for_each_block(reader, [&](const ArrayView& block) {
    processor.process(block, emit);
    if (reader.format().is_live) job.messages.flush();  // a live stream may never end
  });
  processor.finish(emit);
  writer.finish();
}

void deliver_recording(Job& job, io::Data signal, io::AudioFormat format) {
  const auto reader = io::read_from_memory(std::move(signal.values), signal.rate, false);
  format.rate = signal.rate;
  format.frames = reader->format().frames;
  format.frames_are_exact = true;
  render::Writer writer = open_signal(job, format, nullptr, Rounding::none);
  for (ArrayView block; (block = reader->next()).size() > 0;) writer.append_block(block);
  writer.finish();
}

render::Writer open_pages(Job& job, const io::Data& first, Shape pages, Rounding rounding,
                          const std::string& role) {
  return job.outputs.open({.pieces = render::Pieces::pages,
                           .like = meaning_of(first),
                           .pages = std::move(pages),
                           .keeps_stored_type = rounding == Rounding::to_stored_type},
                          format_like(first), role);
}

void deliver_samples(Job& job, io::Data data, Rounding rounding, const std::string& role) {
  render::Writer writer = open_pages(job, data, {}, rounding, role);
  writer.append_page(std::move(data.values));
  writer.finish();
}

}  // namespace phasor::app
