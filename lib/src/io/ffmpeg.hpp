#pragma once

#include <string>
#include <vector>

#include "core/listener.hpp"
#include "io/system/child_process.hpp"
#include "phasor/io.hpp"

namespace phasor::io {

/// A format that the program ffmpeg decodes for us.
struct FfmpegFormat {
  /// As Data::format.
  std::string_view name;
  /// For messages.
  std::string_view title;
  /// ffmpeg's name for it. Left to guess, ffmpeg could take the file for a playlist and open other files.
  std::string_view demuxer;
  /// Holds decoded audio exactly: f32 or s32.
  Encoding encoding = Encoding::f32;
};

/// One run of ffmpeg, which sees nothing but the bytes of one source.
class Ffmpeg {
 public:
  /// `output_flags` say what to write.
  Ffmpeg(Source& input, FfmpegFormat format, const std::vector<std::string>& output_flags);

  Source& output() { return process_->output(); }
  /// Call at the end of the output. Throws if ffmpeg failed. With `may_be_cut_off`, an input that only ends
  /// early is no failure, and the result says whether it does.
  bool finish(const Listener& listener, bool may_be_cut_off = false);

 private:
  FfmpegFormat format_;
  std::unique_ptr<ChildProcess> process_;
};

}  // namespace phasor::io
