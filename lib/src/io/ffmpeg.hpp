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
  /// Bytes to pass over at the start.
  std::uint64_t junk = 0;
};

/// One run of ffmpeg, which sees nothing but the bytes of one source.
class Ffmpeg {
 public:
  /// `flags` say what to write.
  Ffmpeg(Source& input, FfmpegFormat format, const std::vector<std::string>& flags);

  Source& output() { return process_->output(); }
  /// The numbers that its filters have printed since the last call.
  std::vector<double> printed_numbers();

  /// Call at the end of the output. False if ffmpeg could not decode the input. Throws if it failed for
  /// another reason.
  bool succeeded();
  bool says(std::string_view words) const { return messages_.find(words) != std::string::npos; }
  /// Passes on what it said, if anything.
  void report(const Listener& listener) const;
  [[noreturn]] void fail_to_decode() const;

 private:
  std::string first_message() const;

  FfmpegFormat format_;
  std::unique_ptr<ChildProcess> process_;
  std::string unfinished_line_;
  std::string messages_;
};

}  // namespace phasor::io
