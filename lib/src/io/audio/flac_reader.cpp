#include <algorithm>
#include <array>

#include "io/audio/metadata.hpp"
#include "io/audio/sndfile_reader.hpp"
#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

std::vector<MetadataBlock> flac_metadata(Source& source, std::uint64_t start) {
  std::vector<MetadataBlock> blocks;
  constexpr std::array kept_types{2, 4, 6};  // application data, comments and pictures
  bool last = false;
  for (std::uint64_t at = start + 4, size = 0; !last; at += 4 + size) {
    const std::string header = source.peek(at, 4);
    size = big(header, 1, 3);
    last = (header[0] & 0x80) != 0;
    const auto type = static_cast<char>(header[0] & 0x7F);
    if (blocks.size() < most_kept_blocks && std::ranges::find(kept_types, type) != kept_types.end())
      blocks.push_back({{type}, source.peek(at + 4, size)});
  }
  return blocks;
}

/// Where a FLAC starts in `bytes`, from `at` on.
std::size_t find_flac(std::string_view bytes, std::size_t at = 0) {
  constexpr std::uint64_t stream_info = 34;  // the type and size of the first block
  for (; (at = bytes.find("fLaC", at)) != std::string::npos; ++at) {
    if (at + flac_head_size <= bytes.size() && (big(bytes, at + 4, 4) & 0x7FFFFFFF) == stream_info) break;
  }
  return at;
}

/// One FLAC, or several that were joined end to end.
class FlacReader final : public AudioReader {
 public:
  FlacReader(Source& source, Listener listener) : source_(source), listener_(std::move(listener)) {
    const std::uint64_t start = skip_id3(source);
    std::vector<MetadataBlock> blocks = flac_metadata(source, start);
    format_ = open(start);
    format_.blocks = std::move(blocks);
    const auto comments = std::ranges::find(format_.blocks, flac_comments_id, &MetadataBlock::id);
    format_.channel_mask = VorbisComments(comments != format_.blocks.end() ? comments->body : "")
                               .channel_mask()
                               .value_or(flac_default_mask(format_.channels));
  }

  ArrayView next() override {
    while (part_) {
      if (ArrayView block = part_->next(); block.shape[0] > 0) {
        frames_read_ += block.shape[0];
        return block;
      }
      open_next();
    }
    return {nullptr, format_.type, {0, format_.channels}};
  }

 private:
  const AudioFormat& open(std::uint64_t start) {
    start_ = start;
    const auto size = source_.size() ? std::optional(source_.ready(start, 0)) : std::nullopt;
    part_.emplace(source_, Extent{start, size}, listener_, frames_read_);
    return part_->format();
  }

  /// The decoder has read a little past its last frame, so the search starts before that.
  void open_next() {
    const std::uint64_t reached = start_ + part_->position();
    part_.reset();
    const std::uint64_t from = std::max(start_ + 1, reached - std::min(reached, SndfileReader::look_back));
    const std::string bytes = source_.peek(from, 2 * SndfileReader::look_back);
    const std::string time = rounded(static_cast<double>(frames_read_) / format_.rate) + " s";
    if (const std::size_t at = find_flac(bytes); at != std::string::npos) {
      const AudioFormat& next = open(from + at);
      if (next.rate != format_.rate || next.channels != format_.channels || next.encoding != format_.encoding)
        fail_unlike_streams(time);
      return;
    }
    if (source_.ready(reached, SndfileReader::look_back) >= SndfileReader::look_back)
      listener_.warn("goes on past the " + time + " that its header gives; the rest is not read");
  }

  Source& source_;
  Listener listener_;
  std::optional<SndfileReader> part_;
  std::uint64_t start_ = 0;
  std::uint64_t frames_read_ = 0;
};

}  // namespace

std::optional<std::uint64_t> joined_flac_frames(Source& source) {
  constexpr std::size_t step = 1 << 18;
  std::uint64_t frames = 0;
  std::string bytes;
  for (std::uint64_t start = 0; !(bytes = source.peek(start, step + flac_head_size - 1)).empty();
       start += step) {
    for (std::size_t at = 0; (at = find_flac(bytes, at)) != std::string::npos; ++at) {
      constexpr std::size_t length_at = 21;  // 36 bits
      const std::uint64_t stated = big(bytes, at + length_at, 5) & 0xFFFFFFFFF;
      if (stated == 0) return std::nullopt;
      frames += stated;
    }
  }
  return frames;
}

std::unique_ptr<AudioReader> open_flac(Source& source, const Listener& listener) {
  constexpr std::size_t depth_at = 20;  // 5 bits, less one
  const std::size_t bits = (big(source.peek(skip_id3(source) + depth_at, 2), 0, 2) >> 4 & 31) + 1;
  if (bits != 8 && bits != 16 && bits != 24)
    return open_with_ffmpeg(source, {"flac", "FLAC of an unusual depth", "flac", Encoding::s32}, listener);
  return std::make_unique<FlacReader>(source, listener);
}

}  // namespace phasor::io
