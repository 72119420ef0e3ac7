#include "run/audio_stream.hpp"

#include <list>

#include "output/encode.hpp"
#include "phasor/render/waveform.hpp"

namespace phasor::app {
namespace {

class AudioOutputs {
 public:
  AudioOutputs(Job& job, const io::AudioFormat& format)
      : job_(job),
        format_(format),
        pipe_format_(format_like(format.container, true)),
        value_type_(format.encoding == io::Encoding::s32 || format.encoding == io::Encoding::f64
                        ? ElementType::float64
                        : ElementType::float32) {
    for (const Destination& output : job.destinations()) {
      const Format chosen = output.format.value_or(pipe_format_);
      if (job.is_drawing(output)) {
        waveform_.emplace(format.channels);
      } else if (job.is_merged(output) || !(is_audio(chosen) || is_text(chosen))) {
        collector_.emplace(value_type_, format.channels);
      } else if (is_audio(chosen)) {
        audio_.emplace_back(job.open_sink(output.path), audio_container(chosen), format,
                            [&job](const std::string& message) { job.warn(message); });
        continue;
      } else {
        text_.emplace_back(job.open_sink(output.path), text_format(chosen));
        continue;
      }
      at_end_.push_back(&output);
    }
  }

  void write(const ArrayView& block) {
    for (io::AudioWriter& writer : audio_) writer.write(block);
    if (collector_) collector_->add(block);
    const AnyArray values = waveform_ || !text_.empty() ? io::normalised(block, value_type_) : AnyArray();
    if (waveform_) waveform_->add(values);
    for (Text& text : text_) {
      text.writer.append(job_.labelled(audio_table(values, false, format_.rate, frames_)), job_.engine());
      text.sink.flush();
    }
    frames_ += block.shape[0];
  }

  void finish() {
    if (frames_ == 0) write({nullptr, format_.type, {0, format_.channels}});
    for (io::AudioWriter& writer : audio_) writer.finish();
    for (Text& text : text_) text.writer.finish();

    const AnyArray samples = collected();
    Result result{.table = [&] { return audio_table(samples, true, format_.rate, 0); },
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
              std::string(name_of(format_.encoding)),
          "Add -o FILE to save it."};
    };
    for (const Destination* output : at_end_) job_.deliver_to(*output, result);
  }

 private:
  struct Text {
    Text(io::Sink& its_sink, io::TextFormat format) : sink(its_sink), writer(sink, format) {}
    io::Sink& sink;
    io::TableWriter writer;
  };

  AnyArray collected() {
    if (!collector_) return {};
    AnyArray samples = collector_->take();
    const auto& channel = job_.settings().channel;
    if (format_.channels == 1 && !(channel && channel->mode == io::ChannelChoice::all))
      samples.resize({samples.size()});
    return samples;
  }

  Job& job_;
  io::AudioFormat format_;
  Format pipe_format_;
  ElementType value_type_;
  std::list<io::AudioWriter> audio_;
  std::list<Text> text_;
  std::optional<io::AudioCollector> collector_;
  std::optional<render::Waveform> waveform_;
  std::vector<const Destination*> at_end_;
  std::uint64_t frames_ = 0;
};

}  // namespace

void stream_to_outputs(Job& job, io::AudioReader& reader, StreamProcessor& processor,
                       std::uint64_t extra_frames) {
  io::AudioFormat format = reader.format();
  if (format.frames) *format.frames += extra_frames;
  format.frames_are_exact = format.frames_are_exact && !job.settings().keep_partial;
  AudioOutputs outputs(job, format);
  const StreamProcessor::Emit emit = [&](const ArrayView& block) { outputs.write(block); };
  job.for_each_block(reader, [&](const ArrayView& block) {
    processor.process(block, emit);
    if (!format.frames) job.flush_messages();  // a live stream may never end
  });
  processor.finish(emit);
  outputs.finish();
}

}  // namespace phasor::app
