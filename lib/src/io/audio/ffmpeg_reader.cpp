#include <array>

#include "io/audio/readers.hpp"
#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

struct FfmpegSignature {
  std::size_t offset;
  std::string_view bytes;
  FfmpegFormat format;
};

constexpr auto ffmpeg_signatures = std::to_array<FfmpegSignature>({
    {4, "ftypM4A", {"m4a", "an MP4 recording (M4A)", "mov"}},
    {4, "ftypqt", {"mov", "MOV", "mov"}},
    {4, "ftyp", {"mp4", "MP4", "mov"}},
    {4, "moov", {"mov", "MOV", "mov"}},
    {0, "\x1A\x45\xDF\xA3", {"webm", "Matroska or WebM", "matroska"}},
    {0, "OggS", {"ogg", "Ogg with neither Vorbis nor Opus first", "ogg"}},
    {8, "AVI ", {"avi", "AVI", "avi"}},
    {0, "\x30\x26\xB2\x75", {"wma", "WMA or WMV", "asf"}},
    {0, "\xFF\xF1", {"aac", "AAC", "aac"}},
    {0, "\xFF\xF9", {"aac", "AAC", "aac"}},
    {0, "#!AMR", {"amr", "AMR", "amr"}},
    {0, "wvpk", {"wavpack", "WavPack", "wv"}},
});

const FfmpegFormat* ffmpeg_format_of(Source& source) {
  const std::string head = source.peek(skip_id3(source), 16);
  for (const FfmpegSignature& signature : ffmpeg_signatures) {
    // A box's size starts with a zero byte, which a table with "ftyp" in its header lacks.
    if (has_at(head, signature.offset, signature.bytes) && (signature.offset != 4 || head[0] == '\0'))
      return &signature.format;
  }
  return nullptr;
}

/// Takes the first audio track as a WAV stream.
class FfmpegReader final : public AudioReader {
 public:
  FfmpegReader(Source& source, const FfmpegFormat& format, Listener listener)
      : ffmpeg_(source, format,
                {"-map", "0:a:0", "-bitexact", "-c:a",
                 format.encoding == Encoding::s32 ? "pcm_s32le" : "pcm_f32le", "-f", "wav"}),
        listener_(std::move(listener)) {
    if (!is_wav(ffmpeg_.output())) ffmpeg_.finish(listener_);
    wav_ = open_wav(ffmpeg_.output(), listener_);
    format_ = wav_->format();
    format_.container = format.name;
    format_.blocks.clear();
    // ffmpeg gives even mono and stereo a mask, which simple readers of WAV do not expect.
    if (format_.channels <= 2) format_.channel_mask = 0;
  }

  ArrayView next() override {
    ArrayView block = wav_->next();
    frames_read_ += block.shape[0];
    if (block.shape[0] > 0 || std::exchange(ended_, true)) return block;
    const std::string time = rounded(static_cast<double>(frames_read_) / format_.rate) + " s";
    if (ffmpeg_.finish(listener_, frames_read_ > 0))
      listener_.warn("is cut off or damaged after " + time + "; read up to there");
    return block;
  }

 private:
  Ffmpeg ffmpeg_;
  Listener listener_;
  std::unique_ptr<AudioReader> wav_;
  std::uint64_t frames_read_ = 0;
  bool ended_ = false;
};

}  // namespace

bool is_ffmpeg_audio(Source& source) { return ffmpeg_format_of(source) != nullptr; }

std::unique_ptr<AudioReader> open_ffmpeg_audio(Source& source, const Listener& listener) {
  return open_with_ffmpeg(source, *ffmpeg_format_of(source), listener);
}

std::unique_ptr<AudioReader> open_with_ffmpeg(Source& source, const FfmpegFormat& format,
                                              const Listener& listener) {
  return std::make_unique<FfmpegReader>(source, format, listener);
}

}  // namespace phasor::io
