#include "io/audio/sound_file.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

constexpr std::size_t cache_line = 64;

class PayloadReader final : public AudioReader {
 public:
  PayloadReader(Source& source, AudioFormat format, std::uint64_t offset, std::optional<std::uint64_t> size,
                Notify notify)
      : source_(source),
        offset_(offset),
        size_(size.value_or(UINT64_MAX)),
        frame_size_(format.channels * bytes_of(format.encoding)),
        notify_(std::move(notify)),
        file_({[this](std::uint64_t at, void* out, std::size_t count) {
                 return source_.read(offset_ + at, out, count);
               },
               {}},
              SFM_READ, raw_info(format)) {
    format_ = std::move(format);
    format_.type = block_type(format_.encoding);
    format_.frames_are_exact = source.size().has_value();
    if (source.size()) size_ = std::min(size_, source.ready(offset, 0));
    if (size_ != UINT64_MAX) format_.frames = size_ / frame_size_;
    block_ = Buffer(block_frames(format_) * format_.channels * size_of(format_.type) + cache_line);
  }

  ArrayView next() override {
    const std::uint64_t position = file_.position();
    source_.release(offset_ + position);
    // Asking only for what has arrived keeps a live stream flowing.
    const std::uint64_t bytes =
        position < size_ ? std::min(size_ - position, source_.ready(offset_ + position, frame_size_)) : 0;
    const std::size_t wanted = std::min<std::uint64_t>(bytes / frame_size_, block_frames(format_));
    if (wanted == 0 && bytes > 0 && format_.container == "raw") {
      notify_({codes::unfinished_frame, "ends with " + counted(bytes, "byte") + " of an unfinished frame"});
    }
    // The kernel's copy can be five times slower when the block and the file differ in alignment.
    std::byte* start =
        block_.data() + (offset_ + position) % cache_line / size_of(format_.type) * size_of(format_.type);
    const std::size_t count = wanted > 0 ? file_.read(format_.type, start, wanted) : 0;
    return {start, format_.type, {count, format_.channels}};
  }

 private:
  Source& source_;
  std::uint64_t offset_;
  std::uint64_t size_;
  std::size_t frame_size_;
  Notify notify_;
  SoundFile file_;
  Buffer block_;
};

}  // namespace

std::unique_ptr<AudioReader> read_payload(Source& source, AudioFormat format, std::uint64_t offset,
                                          std::optional<std::uint64_t> size, const Notify& notify) {
  return std::make_unique<PayloadReader>(source, std::move(format), offset, size, notify);
}

std::unique_ptr<AudioReader> open_raw_audio(Source& source, const RawAudio& layout, const Notify& notify) {
  AudioFormat format;
  format.container = "raw";
  format.rate = layout.rate;
  format.channels = layout.channels;
  format.encoding = layout.encoding;
  format.big_endian = layout.big_endian;
  return read_payload(source, std::move(format), 0, std::nullopt, notify);
}

}  // namespace phasor::io
