#pragma once

#include <ogg/ogg.h>

#include <memory>
#include <string_view>
#include <vector>

#include "io/audio/speakers.hpp"
#include "phasor/io/audio.hpp"

namespace phasor::io {

/// The decoder of one logical stream of an Ogg file.
class OggCodec {
 public:
  /// For the stream whose first packet starts with these bytes. Null unless that is Vorbis or Opus.
  static std::unique_ptr<OggCodec> for_stream(std::string_view start);
  virtual ~OggCodec() = default;

  /// Returns whether that was the last header, after which the members below are set.
  virtual bool take_header(ogg_packet& packet) = 0;
  /// Appends interleaved frames in WAV's order of channels. False if the packet cannot be decoded.
  virtual bool decode(ogg_packet& packet, std::vector<float>& out) = 0;
  /// Forgets the packets before a gap.
  virtual void restart() = 0;

  AudioFormat format;
  /// Pages count time in granules.
  std::int64_t granules_per_frame = 1;
  /// What the encoder put before the recording.
  std::int64_t lead_frames = 0;
};

}  // namespace phasor::io
