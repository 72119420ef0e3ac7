#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "io/audio/block_queue.hpp"
#include "io/audio/encoders.hpp"
#include "io/audio/positions.hpp"
#include "io/audio/quantiser.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

Encoding nearest_encoding(AudioContainer container, Encoding encoding) {
  if (container == AudioContainer::wav && encoding == Encoding::s8) return Encoding::u8;
  if (container != AudioContainer::raw && container != AudioContainer::wav && encoding == Encoding::u8)
    return Encoding::s8;
  if (container != AudioContainer::flac || encoding == Encoding::s8) return encoding;
  return block_type(encoding) == ElementType::int16 ? Encoding::s16 : Encoding::s24;
}

/// The bits of a sample that count.
std::size_t significant_bits(const AudioFormat& format) {
  if (format.encoding == Encoding::mulaw || format.encoding == Encoding::alaw) return 16;
  const std::size_t bits = 8 * bytes_of(format.encoding);
  return format.valid_bits > 0 && is_integer(block_type(format.encoding)) ? std::min(bits, format.valid_bits)
                                                                          : bits;
}

}  // namespace

struct AudioWriter::State {
  Sink& sink;
  Notify notify;
  std::size_t channels;
  ElementType type;
  /// Whether blocks that already have that type need no rounding.
  bool keeps_bits;
  Quantiser quantiser;
  EncoderPointer encoder;
  std::size_t blocks = 0;
  bool may_write_behind = false;
  bool finished = false;
  /// Its thread uses the encoder, so it must go first.
  std::optional<BlockQueue> queue = {};

  void start_thread() {
    BlockQueue& blocks_due = queue.emplace(type, channels);
    const bool started = blocks_due.start([this, &blocks_due] {
      for (ArrayView block; (block = blocks_due.pop()).size() > 0;) encoder->write(block);
    });
    if (!started) queue.reset();
  }
};

AudioWriter::AudioWriter(Sink& sink, AudioContainer container, AudioFormat format, const Notify& notify) {
  constexpr std::array names{"wav", "flac", "aiff", "raw"};
  constexpr std::array makers{make_wav_encoder, make_flac_encoder, make_aiff_encoder, make_raw_encoder};
  const auto index = static_cast<std::size_t>(container);
  const Notify tell = notify ? notify : [](const Message&) {};
  if (format.channels == 0) throw Error(ErrorKind::usage, "audio needs at least one channel", sink.name());
  if ((format.container == "rf64" ? "wav" : format.container) != names.at(index)) format.blocks.clear();
  move_positions(format);
  format.big_endian = format.big_endian && format.container == "raw" && container == AudioContainer::raw;
  if (container == AudioContainer::flac && format.channels > 8)
    throw Error(ErrorKind::input, "FLAC holds at most 8 channels; write WAV instead");
  if (container != AudioContainer::raw && format.rate != std::round(format.rate)) {
    tell("a rate of " + rounded(format.rate, 8) + " Hz is rounded to a whole number in " + sink.name());
  }
  format.rate = std::round(format.rate);
  if (container != AudioContainer::raw && !(format.rate >= 1 && format.rate < 0x1p31)) {
    throw Error(ErrorKind::input, "audio files cannot hold this rate; write CSV or NPY instead");
  }

  const std::size_t offered_bits = significant_bits(format);
  format.encoding = nearest_encoding(container, format.encoding);
  const std::size_t bits = significant_bits(format);
  if (bits < offered_bits) tell("FLAC holds at most 24 bits, so " + sink.name() + " is rounded to that");
  const ElementType type = block_type(format.encoding);
  state_ = std::unique_ptr<State>(new State{sink, tell, format.channels, type, bits >= offered_bits,
                                            Quantiser(type, bits), makers[index](sink, format)});
}

AudioWriter::~AudioWriter() = default;

void AudioWriter::write_behind() { state_->may_write_behind = state_->sink.is_seekable(); }

void AudioWriter::write(const ArrayView& block) {
  State& state = *state_;
  if (block.size() == 0) return;
  if (state.finished)
    throw Error(ErrorKind::usage, "is finished, and takes no more audio", state.sink.name());
  if (block.size() != block.shape.at(0) * state.channels) {
    throw Error(
        ErrorKind::usage,
        "takes blocks of [frames, " + std::to_string(state.channels) + "], not " + format_shape(block.shape),
        state.sink.name());
  }
  const ArrayView samples =
      block.type == state.type && state.keeps_bits ? block : state.quantiser.apply(block);
  if (state.may_write_behind && ++state.blocks == blocks_before_a_thread) state.start_thread();
  if (state.queue) {
    state.queue->push(samples);
    return;
  }
  state.encoder->write(samples);
  if (!state.sink.is_seekable()) state.sink.flush();  // somebody may be listening
}

void AudioWriter::finish() {
  State& state = *state_;
  if (std::exchange(state.finished, true)) return;
  if (state.queue) state.queue->finish();
  state.encoder->finish();
  if (const std::size_t clipped = state.quantiser.clipped(); clipped > 0)
    state.notify("clipped " + counted(clipped, "sample") + " in " + state.sink.name() +
                 "; lower the level, or write NPY");
}

}  // namespace phasor::io
