#pragma once

#include <span>
#include <vector>

#include "io/audio/readers.hpp"

namespace phasor::io {

/// A stream's clock must run this far ahead of its samples to count as a dropout. Packets last 20 ms or more
/// in nearly all streams, and clocks are rounded to a millisecond.
inline constexpr double shortest_dropout_s = 0.015;

enum class GapCause {
  damage,   ///< bytes of the file are lost
  dropout,  ///< the file is whole, but its clock skips audio that was never recorded
};

/// Warns of the gaps in a recording, for which silence stands in so that later audio keeps its time.
class GapReport {
 public:
  explicit GapReport(Listener listener) : listener_(std::move(listener)) {}

  /// The gap starts up to `doubt_s` after `at_s`. False for a dropout that is too long to be believed, which
  /// is not to be filled.
  bool add(GapCause cause, double at_s, double length_s, double doubt_s = 0);
  /// Call at the end of the audio.
  void finish() const;

 private:
  Listener listener_;
  std::size_t count_ = 0;
  double total_s_ = 0;
  bool has_damage_ = false;
};

/// "12.345 s", for a message.
std::string time_in_recording(double seconds);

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
  /// Reports a gap of `frames`, and fills it. It may really lie up to `doubt` frames later. Call it at most
  /// once in each `advance`.
  void lose(std::uint64_t frames, GapCause cause = GapCause::damage, std::uint64_t doubt = 0);
  /// Reports that the audio stops early, unless the user stopped the reading.
  void warn_of_early_end() const;
  /// The time that the audio has reached, for messages.
  std::string time_reached() const;

  Source& source_;
  Listener listener_;

 private:
  /// Frames of silence, which come between `block_` and `samples_`.
  std::uint64_t silence_ = 0;
  std::vector<float> samples_;
  std::vector<float> block_;
  std::uint64_t frames_reached_ = 0;
  GapReport gaps_;
  bool ended_ = false;
};

}  // namespace phasor::io
