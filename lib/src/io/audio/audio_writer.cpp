#include <array>
#include <cmath>

#include "io/audio/encoders.hpp"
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

/// libsndfile would floor or wrap, so samples are rounded and clipped before it sees them.
template <class T>
AnyArray quantised(const ArrayView& block, Encoding encoding, std::size_t& clipped) {
  const bool companded = encoding == Encoding::mulaw || encoding == Encoding::alaw;
  const double steps = std::ldexp(1.0, static_cast<int>(companded ? 15 : 8 * bytes_of(encoding) - 1));
  const double gain = steps / full_scale(block.type);
  const double spacing = full_scale(element_type_of<T>()) / steps;
  const Array<double> values(block);
  Array<T> samples(block.shape);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double nearest = std::rint(values[i] * gain);
    const bool fits = nearest >= -steps && nearest < steps;
    clipped += fits ? 0 : 1;
    samples[i] = static_cast<T>((fits          ? nearest
                                 : nearest > 0 ? steps - 1
                                 : nearest < 0 ? -steps
                                               : 0) *
                                spacing);
  }
  return samples;
}

}  // namespace

AudioWriter::AudioWriter(Sink& sink, AudioContainer container, AudioFormat format, const Notify& notify)
    : sink_(sink), format_(std::move(format)), notify_(notify) {
  constexpr std::array names{"wav", "flac", "aiff", "raw"};
  constexpr std::array makers{make_wav_encoder, make_flac_encoder, make_aiff_encoder, make_raw_encoder};
  const auto index = static_cast<std::size_t>(container);
  if ((format_.container == "rf64" ? "wav" : format_.container) != names[index]) format_.blocks.clear();
  format_.big_endian = format_.big_endian && format_.container == "raw" && container == AudioContainer::raw;
  if (container == AudioContainer::flac && format_.channels > 8)
    throw Error(ErrorKind::input, "FLAC holds at most 8 channels; write WAV instead");
  if (container != AudioContainer::raw && format_.rate != std::round(format_.rate)) {
    notify_("a rate of " + rounded(format_.rate, 8) + " Hz is rounded to a whole number in " + sink.name());
  }
  format_.rate = std::round(format_.rate);
  if (container != AudioContainer::raw && !(format_.rate >= 1 && format_.rate < 0x1p31)) {
    throw Error(ErrorKind::input, "audio files cannot hold this rate; write CSV or NPY instead");
  }

  const Encoding encoding = nearest_encoding(container, format_.encoding);
  keeps_encoding_ = bytes_of(encoding) >= bytes_of(format_.encoding);
  if (!keeps_encoding_) notify_("FLAC holds at most 24 bits, so " + sink.name() + " is rounded to that");
  format_.encoding = encoding;
  encoder_ = makers[index](sink, format_);
}

AudioWriter::~AudioWriter() = default;

void AudioWriter::write(const ArrayView& block) {
  const ElementType type = block_type(format_.encoding);
  if (block.type == type && keeps_encoding_) {
    encoder_->write(block);
  } else if (type == ElementType::int16) {
    encoder_->write(quantised<std::int16_t>(block, format_.encoding, clipped_));
  } else if (type == ElementType::int32) {
    encoder_->write(quantised<std::int32_t>(block, format_.encoding, clipped_));
  } else {
    encoder_->write(normalised(block, type));
  }
  if (!sink_.is_seekable()) sink_.flush();  // somebody may be listening
}

void AudioWriter::finish() {
  encoder_->finish();
  if (clipped_ > 0)
    notify_("clipped " + counted(clipped_, "sample") + " in " + sink_.name() +
            "; lower the level, or write NPY");
}

}  // namespace phasor::io
