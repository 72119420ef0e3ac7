#pragma once

#include <optional>
#include <string_view>

#include "io/system/source.hpp"

/// The framing of MPEG audio (ISO 11172-3 and 13818-3), and the tags that programs put among its frames.
namespace phasor::io {

struct MpegHeader {
  std::size_t size = 0;
  std::size_t rate = 0;
  std::size_t channels = 0;
  std::size_t layer = 0;
  /// The samples of each channel in the frame.
  std::size_t samples = 0;
  /// Where layer 3's side information ends.
  std::size_t data_at = 0;
};

struct MpegFrame {
  MpegHeader header;
  std::uint64_t offset = 0;
};

/// Walks the frames between two offsets. A copy can look ahead.
class MpegFrames {
 public:
  MpegFrames(Source& source, std::uint64_t begin, std::uint64_t end)
      : source_(&source), at_(begin), end_(end) {}

  /// The next whole frame. Empty at the end.
  std::optional<MpegFrame> next();
  /// The bytes that the last call passed over that were no tag, nor a tag's padding.
  std::uint64_t junk() const { return junk_; }
  /// Whether it passed over a tag, as lies between joined files.
  bool passed_tag() const { return passed_tag_; }

  std::uint64_t position() const { return at_; }
  /// Lets a pipe drop the bytes that were passed. A copy that looks ahead must turn this off.
  void release_as_it_goes(bool releases) { releases_ = releases; }

 private:
  Source* source_;
  std::uint64_t at_;
  std::uint64_t end_;
  std::optional<MpegHeader> previous_;
  std::uint64_t junk_ = 0;
  bool passed_tag_ = false;
  bool releases_ = false;
};

/// What the silent first frame that most encoders write (Xing's, with LAME's additions) says about the rest.
struct XingHeader {
  /// Without this frame. 0 if unknown.
  std::uint64_t frames = 0;
  /// With this frame. 0 if unknown.
  std::uint64_t bytes = 0;
  /// The samples that the encoder added at each end.
  std::size_t encoder_delay = 0;
  std::size_t padding = 0;
  /// Of the frames after this one. 0 if unknown.
  std::uint16_t checksum = 0;
};

std::optional<XingHeader> xing_header_in(std::string_view frame, const MpegHeader& header);
std::uint16_t mpeg_checksum(std::uint16_t so_far, std::string_view bytes);

}  // namespace phasor::io
