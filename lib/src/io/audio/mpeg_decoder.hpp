#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/audio/mpeg_frames.hpp"

struct mpg123_handle_struct;

namespace phasor::io {

/// libmpg123, a frame at a time and without a word on standard error.
class MpegDecoder {
 public:
  /// Mono frames in a stereo stream fill both channels.
  MpegDecoder(std::size_t rate, std::size_t channels);

  /// Forgets the earlier frames, on which the next ones would build.
  void restart();
  /// Always all the frame's samples, interleaved; zeros where it cannot be decoded.
  std::span<const float> decode(std::string_view frame, const MpegHeader& header);
  /// As AudioFormat::tags. Restarts the decoder.
  std::map<int, std::string> tags_in(std::string_view id3);

 private:
  std::unique_ptr<mpg123_handle_struct, void (*)(mpg123_handle_struct*)> handle_;
  std::size_t channels_;
  std::vector<float> zeros_;
};

}  // namespace phasor::io
