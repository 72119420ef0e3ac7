#pragma once

#include "io/audio/sound_file.hpp"

namespace phasor::io {

/// Takes blocks of block_type(encoding), already rounded.
class AudioWriter::Encoder {
 public:
  virtual ~Encoder() = default;
  virtual void write(const ArrayView& block) = 0;
  virtual void finish() = 0;
};

using EncoderPointer = std::unique_ptr<AudioWriter::Encoder>;

/// The blocks in `format` are those of the encoder's own container.
EncoderPointer make_raw_encoder(Sink& sink, const AudioFormat& format);
EncoderPointer make_wav_encoder(Sink& sink, const AudioFormat& format);
EncoderPointer make_flac_encoder(Sink& sink, const AudioFormat& format);
EncoderPointer make_aiff_encoder(Sink& sink, const AudioFormat& format);

}  // namespace phasor::io
