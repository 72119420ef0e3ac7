#include "core/thread_pool.hpp"
#include "phasor/io/c_header.hpp"
#include "phasor/io/npy.hpp"
#include "phasor/stream.hpp"
#include "render/encoders.hpp"

namespace phasor::render {
namespace {

std::string_view bytes_in(const ArrayView& values) {
  return {reinterpret_cast<const char*>(values.bytes()), values.size() * size_of(values.type)};
}

/// Somebody may be waiting at the other end of a pipe.
void flush_pipe(io::Sink& sink) {
  if (!sink.is_seekable()) sink.flush();
}

class TextEncoder final : public Encoder {
 public:
  explicit TextEncoder(const Target& target)
      : target_(target), writer_(target.sink, target.format.text.value_or(io::TextFormat::csv)) {}

  void append(const Result& piece) override {
    io::Table table = table_of(piece, !target_.labels.empty());
    table.columns.insert(table.columns.begin(), target_.labels.begin(), target_.labels.end());
    writer_.append(table, target_.engine);
    flush_pipe(target_.sink);
  }

  void finish() override { writer_.finish(); }

 private:
  Target target_;
  io::TableWriter writer_;
};

/// Writes blocks or pages as one array, whose channels come before its other axes.
class ArrayEncoder final : public Encoder {
 public:
  /// Several channels are written side by side, which a pipe does not allow.
  static std::unique_ptr<Encoder> open(io::Sink& sink, const WriterOptions& options, bool has_header) {
    const bool is_signal = options.pieces == Pieces::blocks;
    if (is_signal ? !options.audio.frames_are_exact : options.pieces != Pieces::pages) return nullptr;
    const bool has_channels = is_signal ? options.audio.channels > 1 : options.like->has_channel_axis;
    if (has_channels && !sink.is_seekable()) return nullptr;
    return std::make_unique<ArrayEncoder>(sink, options, has_header);
  }

  ArrayEncoder(io::Sink& sink, const WriterOptions& options, bool has_header)
      : sink_(sink), options_(options), has_header_(has_header) {}

  void append(const Result& piece) override {
    ArrayView values = piece.array();
    if (!start_) begin(values);
    AnyArray planar;
    if (options_.pieces == Pieces::blocks && channels_ > 1) values = planar = transposed(values, {1, 0});
    const std::size_t size = bytes_in(values).size() / channels_;
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      sink_.write_at(start_.value_or(0) + channel * channel_size_ + written_,
                     bytes_in(values).substr(channel * size, size));
    }
    written_ += size;
  }

  void finish() override {
    if (written_ != channel_size_)
      throw Error(ErrorKind::usage, "did not get as many values as were announced", sink_.name());
  }

 private:
  void begin(const ArrayView& first) {
    const bool is_signal = options_.pieces == Pieces::blocks;
    Shape shape = is_signal ? Shape{options_.audio.frames.value_or(0)} : options_.pages;
    if (!is_signal) shape.insert(shape.end(), first.shape.end() - 2, first.shape.end());
    channel_size_ = checked_size(shape, size_of(first.type));
    if (options_.like->has_channel_axis) {
      channels_ = is_signal ? options_.audio.channels : first.shape.front();
      shape.insert(shape.begin(), channels_);
    }
    if (has_header_) io::write_npy_header(sink_, first.type, shape);
    start_ = sink_.size();
  }

  io::Sink& sink_;
  const WriterOptions& options_;
  bool has_header_;
  std::size_t channels_ = 1;
  /// In bytes: where the values start, the size of one channel, and how much of that is written.
  std::optional<std::uint64_t> start_;
  std::uint64_t channel_size_ = 0;
  std::uint64_t written_ = 0;
};

/// Writes the bytes of each piece as they are.
class BytesEncoder final : public Encoder {
 public:
  explicit BytesEncoder(io::Sink& sink) : sink_(sink) {}

  void append(const Result& piece) override {
    sink_.write(bytes_in(piece.array()));
    flush_pipe(sink_);
  }

  void finish() override {}

 private:
  io::Sink& sink_;
};

class SoundEncoder final : public Encoder {
 public:
  SoundEncoder(const Target& target, io::AudioFormat format, bool is_recording)
      : target_(target), format_(std::move(format)), is_recording_(is_recording) {}

  void append(const Result& piece) override {
    const ArrayView block = piece.array();
    const bool is_pcm = block.type == ElementType::int16 || block.type == ElementType::int32;
    if (!writer_) {
      // An array's 16-bit and 32-bit integers are PCM samples, and its other types are stored as floats.
      if (!is_recording_) {
        format_.encoding = !is_pcm                            ? io::Encoding::f32
                           : block.type == ElementType::int16 ? io::Encoding::s16
                                                              : io::Encoding::s32;
      }
      writer_.emplace(target_.sink, target_.format.audio.value_or(io::AudioContainer::raw), format_,
                      listener_of(target_));
      if (target_.engine.pool().size() > 1) writer_->write_behind();
    }
    const bool is_float = block.type == ElementType::float32 || block.type == ElementType::float64;
    is_pcm || is_float ? writer_->write(block) : writer_->write(Array<double>(block));
  }

  void finish() override {
    if (writer_) writer_->finish();
  }

 private:
  Target target_;
  io::AudioFormat format_;
  bool is_recording_;
  std::optional<io::AudioWriter> writer_;
};

}  // namespace

std::unique_ptr<Encoder> open_text(const Target& target, const WriterOptions& options) {
  if (options.pieces != Pieces::rows && options.pieces != Pieces::blocks) return nullptr;
  return std::make_unique<TextEncoder>(target);
}

std::unique_ptr<Encoder> open_npy(const Target& target, const WriterOptions& options) {
  return ArrayEncoder::open(target.sink, options, true);
}

std::unique_ptr<Encoder> open_raw(const Target& target, const WriterOptions& options) {
  // Headerless audio is interleaved, and a headerless array is not.
  if (!options.is_recording) return ArrayEncoder::open(target.sink, options, false);
  return options.as ? std::make_unique<BytesEncoder>(target.sink) : open_sound(target, options);
}

std::unique_ptr<Encoder> open_sound(const Target& target, const WriterOptions& options) {
  if (options.pieces != Pieces::blocks) return nullptr;
  return std::make_unique<SoundEncoder>(target, options.audio, options.is_recording);
}

void save_text(const Result& result, const Target& target) {
  TextEncoder encoder(target);
  encoder.append(result);
  encoder.finish();
}

void save_npy(const Result& result, const Target& target) {
  io::write_npy(target.sink, ExactValues(result).view());
}

void save_c_header(const Result& result, const Target& target) {
  const std::string& path = target.sink.name();
  const std::string file = path.substr(path.rfind('/') + 1);
  // Standard output has no extension, and no name worth taking.
  const std::size_t dot = file.rfind('.');
  io::write_c_header(target.sink, ExactValues(result).view(),
                     dot != std::string::npos ? file.substr(0, dot) : "");
}

void save_raw(const Result& result, const Target& target) {
  target.sink.write(bytes_in(ExactValues(result).view()));
}

void save_sound(const Result& result, const Target& target) {
  const io::Data* data = result.samples.get();
  if (data == nullptr || data->kind == io::Kind::image)
    fail_unfit(target, "this result is not a signal; write NPY, CSV or an image");
  if (data->rate == 0) fail_unfit(target, "the signal has no rate", codes::needs_rate);
  const Shape& shape = data->values.shape();
  if (shape.size() > 2 || is_complex(data->values.type()) || shape.front() == 0) {
    throw Error(ErrorKind::input,
                "is " + format_shape(shape) + " " + std::string(name_of(data->values.type())) +
                    ", not a real signal of [samples] or [channels, samples], so it cannot be audio");
  }
  io::AudioFormat format;
  format.rate = data->rate;
  format.channels = shape.size() == 2 ? shape.front() : 1;
  format.frames = shape.back();
  format.frames_are_exact = true;
  const AnyArray block = interleaved(data->values);
  SoundEncoder encoder(target, format, false);
  encoder.append({.array = [&] { return block.view(); }});
  encoder.finish();
}

}  // namespace phasor::render
