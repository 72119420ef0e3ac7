#pragma once

#include "io/audio/sound_file.hpp"

namespace phasor::io {

/// A stretch of a source, as libsndfile is to see it.
struct Extent {
  std::uint64_t offset = 0;
  /// Empty makes libsndfile read forward, without looking for the end.
  std::optional<std::uint64_t> size = {};
  /// Bytes that stand in for the file's own, by offset: a length that the writer could not fill in.
  std::map<std::uint64_t, std::string> patches = {};
};

/// Audio whose container libsndfile parses itself.
class SndfileReader : public AudioReader {
 public:
  /// How far before `position` a pipe's bytes are kept.
  static constexpr std::uint64_t look_back = 1 << 16;

  /// Times in messages count on from `earlier_frames`.
  SndfileReader(Source& source, Extent extent, Listener listener, std::uint64_t earlier_frames = 0);
  ArrayView next() override;

  /// Of the next byte that the decoder would read, within the extent.
  std::uint64_t position() const { return file_.position(); }
  AudioFormat& editable_format() { return format_; }

 private:
  std::size_t read_bytes(std::uint64_t at, void* out, std::size_t count);
  void check_ending();

  Source& source_;
  Extent extent_;
  Listener listener_;
  SoundFile file_;
  AnyArray block_;
  std::uint64_t earlier_frames_;
  std::uint64_t frames_read_ = 0;
  bool ended_ = false;
};

}  // namespace phasor::io
