#include "run/audio_stream.hpp"

#include <list>

#include "phasor/quantize.hpp"
#include "phasor/render/waveform.hpp"

namespace phasor::app {
namespace {

bool may_overlap(const Job& job) { return job.settings.engine.threads != 1; }

class AudioOutputs {
 public:
  AudioOutputs(Job& job, const io::AudioFormat& format)
      : job_(job),
        format_(format),
        as_(job.settings.as),
        pipe_format_(as_ ? "npy" : render::format_like(format.container, true)),
        has_rows_(job.outputs.stream_rows(pipe_format_)) {
    for (const Destination& output : job.outputs.destinations()) {
      const auto container = output.format_or(pipe_format_).audio;
      if (!container || !output.role.empty() || job.outputs.is_drawing(output) ||
          job.outputs.is_merged(output))
        continue;
      if (!as_) {
        audio_.emplace_back(job.outputs.take(output), *container, format, job.messages.listener());
        if (may_overlap(job)) audio_.back().write_behind();
      } else if (*container == io::AudioContainer::raw) {
        quantized_.push_back(&job.outputs.take(output));
      }
    }
    if (job.outputs.wants_drawing()) waveform_.emplace(format.channels);
    if (job.outputs.wants_numbers()) collector_.emplace(value_type(), format.channels);
  }

  void write(const ArrayView& block) {
    for (io::AudioWriter& writer : audio_) writer.write(block);
    if (as_ && !quantized_.empty()) write_quantized(block, *as_);
    if (collector_) collector_->add(block);
    const AnyArray values = waveform_ || has_rows_ ? io::normalised(block, value_type()) : AnyArray();
    if (waveform_) waveform_->add(values);
    if (has_rows_) job_.outputs.append_rows(render::audio_table(values, false, format_.rate, frames_));
    frames_ += block.shape[0];
  }

  void finish() {
    if (frames_ == 0) write({nullptr, format_.type, {0, format_.channels}});
    for (io::AudioWriter& writer : audio_) writer.finish();
    if (as_ && clipped_ > 0) job_.messages.warn(saturation_message(clipped_, *as_));

    const AnyArray samples = collected();
    render::Result result{.table = [&] { return render::audio_table(samples, true, format_.rate, 0); },
                          .array = [&] { return samples.view(); },
                          .pipe_format = pipe_format_};
    if (waveform_ && frames_ > 0) {
      result.figure = [this, &waveform = *waveform_] {
        render::Figure figure = waveform.figure(format_.rate);
        figure.title = job_.name();
        return figure;
      };
    }
    result.summary = [this] {
      return std::vector<std::string>{
          job_.name() + ": " + rounded(static_cast<double>(frames_) / format_.rate) + " s, " +
          counted(format_.channels, "channel") + " at " + rounded(format_.rate, 8) + " Hz, " +
          std::string(name_of(format_.encoding))};
    };
    job_.outputs.deliver(result);
  }

 private:
  void write_quantized(const ArrayView& block, const Quantization& as) {
    const Converted stored = quantized(io::normalised(block, ElementType::float64), as);
    clipped_ += stored.clipped;
    for (io::Sink* sink : quantized_) {
      sink->write(stored.values.bytes(), stored.values.byte_size());
      if (!sink->is_seekable()) sink->flush();
    }
  }

  /// By the file's encoding, whatever the blocks were widened to on the way.
  ElementType value_type() const {
    io::AudioFormat stored;
    stored.encoding = format_.encoding;
    return stored.value_type();
  }

  AnyArray collected() {
    if (!collector_) return {};
    AnyArray samples = collector_->take();
    const auto& channel = job_.settings.channel;
    if (format_.channels == 1 && !(channel && channel->mode == io::ChannelChoice::all))
      samples.resize({samples.size()});
    return samples;
  }

  Job& job_;
  io::AudioFormat format_;
  const std::optional<Quantization>& as_;
  std::string pipe_format_;
  bool has_rows_;
  std::list<io::AudioWriter> audio_;
  /// The raw outputs that take their type from `as_`.
  std::vector<io::Sink*> quantized_;
  std::size_t clipped_ = 0;
  std::optional<io::AudioCollector> collector_;
  std::optional<render::Waveform> waveform_;
  std::uint64_t frames_ = 0;
};

}  // namespace

std::unique_ptr<io::AudioReader> overlapped(const Job& job, std::unique_ptr<io::AudioReader> reader) {
  return may_overlap(job) ? io::read_ahead(std::move(reader)) : std::move(reader);
}

void stream_to_outputs(Job& job, io::AudioReader& reader, StreamProcessor& processor,
                       std::uint64_t extra_frames) {
  io::AudioFormat format = reader.format();
  if (format.frames) *format.frames += extra_frames;
  format.frames_are_exact = format.frames_are_exact && !job.settings.keep_partial;
  AudioOutputs outputs(job, format);
  const StreamProcessor::Emit emit = [&](const ArrayView& block) { outputs.write(block); };
  job.inputs.for_each_block(reader, [&](const ArrayView& block) {
    processor.process(block, emit);
    if (format.is_live) job.messages.flush();  // a live stream may never end
  });
  processor.finish(emit);
  outputs.finish();
}

void signal_to_outputs(Job& job, io::Data signal, io::AudioFormat format) {
  const auto reader = io::read_from_memory(std::move(signal.values), signal.rate, false);
  format.rate = signal.rate;
  format.frames = reader->format().frames;
  format.frames_are_exact = true;
  AudioOutputs outputs(job, format);
  for (ArrayView block; (block = reader->next()).size() > 0;) outputs.write(block);
  outputs.finish();
}

}  // namespace phasor::app
