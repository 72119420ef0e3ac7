#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <type_traits>

#include "core/listener.hpp"
#include "io/audio/block_queue.hpp"
#include "io/audio/encoders.hpp"
#include "io/audio/metadata.hpp"
#include "phasor/array.hpp"
#include "phasor/error.hpp"
#include "phasor/io/audio.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// Rounds and clips blocks of any type to PCM of some number of bits, or scales them to floats. libsndfile
/// would floor or wrap.
class Quantiser {
 public:
  /// `type` is that of the result: int16 or int32, whose top `bits` are used, or a float type.
  Quantiser(ElementType type, std::size_t bits) : type_(type), bits_(bits) {}

  /// Valid until the next call.
  ArrayView apply(const ArrayView& block);
  std::size_t clipped() const { return clipped_; }

 private:
  ElementType type_;
  std::size_t bits_;
  Buffer result_;
  std::size_t clipped_ = 0;
};

/// A run that clips is rounded again by the slow path, so runs are short.
constexpr std::size_t quantiser_run = 512;

/// Adding 1.5 * 2^(mantissa bits) rounds to even and leaves the integer in the low bits, with no branch and
/// no conversion, so this vectorises on any processor. False if a value is out of range, or not a number.
template <class Real, class From, class Sample>
bool round_unclipped(const From* __restrict values, std::size_t count, Real gain, std::size_t bits,
                     Sample* __restrict out) {
  using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr auto shifter = static_cast<Real>(Word{3} << (std::numeric_limits<Real>::digits - 2));
  const Word half_range = Word{1} << (bits - 1);
  const std::size_t unused_bits = 8 * sizeof(Sample) - bits;
  Word seen = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Word nearest =
        std::bit_cast<Word>(static_cast<Real>(values[i]) * gain + shifter) - std::bit_cast<Word>(shifter);
    seen |= nearest + half_range;
    out[i] = static_cast<Sample>(nearest << unused_bits);
  }
  return seen >> bits == 0;
}

/// Returns how many were clipped.
template <class From, class Sample>
std::size_t round_and_clip(const From* values, std::size_t count, double gain, std::size_t bits,
                           Sample* out) {
  // A float has room to round by addition up to 22 bits.
  const bool fits_float = std::is_same_v<From, float> && bits <= 16;
  if (fits_float ? round_unclipped(values, count, static_cast<float>(gain), bits, out)
                 : round_unclipped(values, count, gain, bits, out))
    return 0;
  const double steps = std::ldexp(1.0, static_cast<int>(bits - 1));
  const double spacing = full_scale(element_type_of<Sample>()) / steps;
  std::size_t clipped = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double nearest = std::rint(values[i] * gain);
    const double held = std::isnan(nearest) ? 0 : std::clamp(nearest, -steps, steps - 1);
    clipped += held == nearest ? 0 : 1;
    out[i] = static_cast<Sample>(held * spacing);
  }
  return clipped;
}

template <class Sample>
std::size_t quantise(const ArrayView& block, std::size_t bits, Sample* out) {
  const double gain = std::ldexp(1.0, static_cast<int>(bits - 1)) / full_scale(block.type);
  std::array<double, quantiser_run> wide{};
  std::size_t clipped = 0;
  for (std::size_t start = 0, size = block.size(); start < size; start += quantiser_run) {
    const std::size_t count = std::min(quantiser_run, size - start);
    if (const auto* values = block.as<float>()) {
      clipped += round_and_clip(values + start, count, gain, bits, out + start);
    } else {
      block.read(start, count, wide.data());
      clipped += round_and_clip(wide.data(), count, gain, bits, out + start);
    }
  }
  return clipped;
}

template <class Real>
void scale_to_one(const ArrayView& block, Real* out) {
  const std::size_t size = block.size();
  block.read(0, size, out);
  const auto scale = static_cast<Real>(1 / full_scale(block.type));
  for (std::size_t i = 0; scale != 1 && i < size; ++i) out[i] *= scale;
}

ArrayView Quantiser::apply(const ArrayView& block) {
  if (const std::size_t size = block.size() * size_of(type_); result_.size() < size) result_ = Buffer(size);
  void* out = result_.data();
  if (type_ == ElementType::int16) clipped_ += quantise(block, bits_, static_cast<std::int16_t*>(out));
  if (type_ == ElementType::int32) clipped_ += quantise(block, bits_, static_cast<std::int32_t*>(out));
  if (type_ == ElementType::float32) scale_to_one(block, static_cast<float*>(out));
  if (type_ == ElementType::float64) scale_to_one(block, static_cast<double*>(out));
  return {out, type_, block.shape};
}

constexpr std::size_t most_flac_channels = 8;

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
  Listener listener;
  std::size_t channels;
  ElementType type;
  /// Whether blocks that already have that type need no rounding.
  bool keeps_bits;
  Quantiser quantiser;
  EncoderPointer encoder;
  std::size_t blocks = 0;
  bool may_write_behind = false;
  bool finished = false;
  /// Declared last, so that its thread ends before the encoder does.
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
  const Listener listener(notify);
  if (format.channels == 0) throw Error(ErrorKind::usage, "audio needs at least one channel", sink.name());
  if ((format.container == "rf64" ? "wav" : format.container) != names.at(index)) format.blocks.clear();
  move_positions(format);
  format.big_endian = format.big_endian && format.container == "raw" && container == AudioContainer::raw;
  if (container == AudioContainer::flac && format.channels > most_flac_channels)
    throw Error(ErrorKind::input, "FLAC holds at most 8 channels; write WAV instead");
  if (container != AudioContainer::raw && format.rate != std::round(format.rate)) {
    listener.warn("a rate of " + rounded(format.rate, 8) + " Hz is rounded to a whole number in " +
                  sink.name());
  }
  format.rate = std::round(format.rate);
  if (container != AudioContainer::raw && !(format.rate >= 1 && format.rate < 0x1p31)) {
    throw Error(ErrorKind::input, "audio files cannot hold this rate; write CSV or NPY instead");
  }

  const std::size_t offered_bits = significant_bits(format);
  format.encoding = nearest_encoding(container, format.encoding);
  const std::size_t bits = significant_bits(format);
  if (bits < offered_bits)
    listener.warn("FLAC holds at most 24 bits, so " + sink.name() + " is rounded to that");
  const ElementType type = block_type(format.encoding);
  state_ = std::unique_ptr<State>(new State{sink, listener, format.channels, type, bits >= offered_bits,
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
  AnyArray copy;
  const ArrayView samples =
      block.type == state.type && state.keeps_bits ? contiguous(block, copy) : state.quantiser.apply(block);
  if (state.may_write_behind && ++state.blocks == blocks_before_a_thread) state.start_thread();
  if (state.queue) {
    state.queue->push(samples);
    return;
  }
  state.encoder->write(samples);
  if (!state.sink.is_seekable()) state.sink.flush();  // the pipe may feed a player
}

void AudioWriter::finish() {
  State& state = *state_;
  if (std::exchange(state.finished, true)) return;
  if (state.queue) state.queue->finish();
  state.encoder->finish();
  if (const std::size_t clipped = state.quantiser.clipped(); clipped > 0)
    state.listener.warn("clipped " + counted(clipped, "sample") + " in " + state.sink.name() +
                        "; lower the level, or write NPY");
}

}  // namespace phasor::io
