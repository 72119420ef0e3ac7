#include <algorithm>
#include <optional>

#include "io/audio/sound_file.hpp"
#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

constexpr std::size_t cache_line = 64;

class PcmReader final : public AudioReader {
 public:
  PcmReader(Source& source, AudioFormat format, const PcmExtent& extent, Listener listener)
      : source_(source),
        extent_(extent),
        at_(extent.offset),
        end_(extent.size ? extent.offset + std::min(*extent.size, UINT64_MAX / 2) : UINT64_MAX),
        frame_size_(format.channels *
                    (extent.wide_bytes > 0 ? extent.wide_bytes : bytes_of(format.encoding))),
        listener_(std::move(listener)),
        file_({[this](std::uint64_t at, void* out, std::size_t count) {
                 return source_.read(extent_.offset + at, out, count);
               },
               {}},
              SFM_READ, raw_info(format)) {
    format_ = std::move(format);
    format_.type = block_type(format_.encoding);
    format_.frames_are_exact = source.size().has_value();
    format_.is_live = source.is_live();
    if (source.size()) end_ = std::min(end_, at_ + source.ready(at_, 0));
    if (end_ != UINT64_MAX) format_.frames = (end_ - at_) / frame_size_;
    block_ = Buffer(block_frames(format_) * format_.channels * size_of(format_.type) + cache_line);
  }

  ArrayView next() override {
    source_.release(at_);
    // Asking only for what has arrived keeps a live stream flowing.
    const std::size_t awaited =
        std::min<std::uint64_t>(end_ - at_, (format_.is_live ? 1 : block_frames(format_)) * frame_size_);
    const std::uint64_t bytes = std::min(end_ - at_, source_.ready(at_, awaited));
    const std::size_t wanted = std::min<std::uint64_t>(bytes / frame_size_, block_frames(format_));
    // The kernel's copy can be five times slower when the block and the file differ in alignment.
    std::byte* start = block_.data() + at_ % cache_line / size_of(format_.type) * size_of(format_.type);
    std::size_t count = 0;
    if (wanted > 0) {
      count = extent_.wide_bytes > 0 ? read_wide(reinterpret_cast<double*>(start), wanted)
                                     : file_.read(format_.type, start, wanted);
    } else if (!std::exchange(ended_, true)) {
      check_ending(bytes);
    }
    at_ += count * frame_size_;
    return {start, format_.type, {count, format_.channels}};
  }

 private:
  /// libsndfile stops at 32 bits.
  std::size_t read_wide(double* out, std::size_t frames) {
    const std::size_t size = extent_.wide_bytes;
    const std::string bytes = source_.peek(at_, frames * frame_size_);
    for (std::size_t at = 0; at < bytes.size(); at += size) {
      const std::uint64_t word = read_integer(bytes, at, size, format_.big_endian) << (64 - 8 * size);
      *out++ = static_cast<double>(static_cast<std::int64_t>(word)) * 0x1p-63;
    }
    return frames;
  }

  void check_ending(std::uint64_t bytes_left) {
    if (bytes_left > 0 && format_.container == "raw")
      listener_.warn(
          {codes::unfinished_frame, "ends with " + counted(bytes_left, "byte") + " of an unfinished frame"});
    if (extent_.at_end && !reading_stopped()) extent_.at_end(at_ + bytes_left);
  }

  Source& source_;
  PcmExtent extent_;
  std::uint64_t at_;
  std::uint64_t end_;
  std::size_t frame_size_;
  Listener listener_;
  SoundFile file_;
  Buffer block_;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<AudioReader> read_pcm(Source& source, AudioFormat format, const PcmExtent& extent,
                                      const Listener& listener) {
  return std::make_unique<PcmReader>(source, std::move(format), extent, listener);
}

std::unique_ptr<AudioReader> open_raw_audio(Source& source, const RawAudio& layout,
                                            const Listener& listener) {
  AudioFormat format;
  format.container = "raw";
  format.rate = layout.rate;
  format.channels = layout.channels;
  format.encoding = layout.encoding;
  format.big_endian = layout.big_endian;
  return read_pcm(source, std::move(format), {}, listener);
}

}  // namespace phasor::io
