#pragma once

#include <span>
#include <vector>

#include "io/audio/readers.hpp"

namespace phasor::io {

/// What the readers of MP3 and Ogg share. Their packets stand alone, so damage costs only a stretch of the
/// audio. That stretch becomes silence, which keeps everything after it at its true time.
class LossyReader : public AudioReader {
 public:
  ArrayView next() final;

 protected:
  LossyReader(Source& source, Listener listener);

  /// Decodes a little more, and hands it to `add`. False at the end.
  virtual bool advance() = 0;

  /// Interleaved frames.
  void add(std::span<const float> samples);
  /// Reports damage, which cost `frames`. Call it before `add`.
  void lose(std::uint64_t frames);
  /// Reports that the audio stops early, unless the user stopped the reading.
  void warn_of_early_end() const;
  /// The time that the audio has reached, for messages.
  std::string time_reached() const;

  Source& source_;
  Listener listener_;

 private:
  /// Silence comes first, and then the samples.
  std::uint64_t silence_ = 0;
  std::vector<float> samples_;
  std::vector<float> block_;
  std::uint64_t frames_reached_ = 0;
  std::size_t gaps_ = 0;
  std::uint64_t lost_frames_ = 0;
  bool ended_ = false;
};

}  // namespace phasor::io
