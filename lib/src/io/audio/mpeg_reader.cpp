#include <array>

#include "io/audio/coded_reader.hpp"
#include "io/bytes.hpp"

namespace phasor::io {
namespace {

/// The size of the MPEG audio frame that starts with these bytes, or 0 if none does.
std::size_t mpeg_frame_size(std::string_view bytes) {
  const std::uint64_t header = bytes.size() < 4 ? 0 : big(bytes, 0, 4);
  const std::size_t version = header >> 19 & 3;  // 3 is MPEG-1, 2 is MPEG-2 and 0 is MPEG-2.5
  const std::size_t layer = 4 - (header >> 17 & 3);
  const std::size_t bitrate = header >> 12 & 15;
  const std::size_t rate = header >> 10 & 3;
  if (header >> 21 != 0x7FF || version == 1 || layer == 4 || bitrate == 0 || bitrate == 15 || rate == 3)
    return 0;
  constexpr std::array<std::array<std::size_t, 14>, 5> kilobits{
      {{32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448},
       {32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384},
       {32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
       {32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256},
       {8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}}};
  constexpr std::array<std::size_t, 3> rates{44100, 48000, 32000};
  const std::size_t bits = 1000 * kilobits[version == 3 ? layer - 1 : layer == 1 ? 3 : 4][bitrate - 1];
  const std::size_t hertz = rates[rate] >> (version == 3 ? 0 : version == 2 ? 1 : 2);
  const std::size_t padding = header >> 9 & 1;
  return layer == 1 ? (12 * bits / hertz + padding) * 4
                    : (layer == 3 && version != 3 ? 72 : 144) * bits / hertz + padding;
}

/// Raw samples can look like one frame header, but not like three in step.
std::optional<std::uint64_t> first_mpeg_frame(Source& source) {
  const std::uint64_t start = skip_id3(source);
  // A tag may be followed by padding that it does not count.
  for (std::uint64_t first = start; first <= (start > 0 ? start + 4096 : 0); ++first) {
    std::uint64_t at = first;
    int frames = 0;
    for (std::size_t size = 0; frames < 3 && (size = mpeg_frame_size(source.peek(at, 4))) > 0; ++frames)
      at += size;
    if (frames == 3 || (frames > 0 && source.ready(at - 1, 2) == 1)) return first;
  }
  return std::nullopt;
}

}  // namespace

std::uint64_t skip_id3(Source& source) {
  if (source.peek(0, 3) != "ID3") return 0;
  const std::string header = source.peek(0, 10);
  if (header.size() < 10 || header[3] > 4) return 0;
  std::uint64_t size = 0;
  for (std::size_t i = 6; i < 10; ++i) size = size << 7 | (header[i] & 0x7F);
  return 10 + size + ((header[5] & 0x10) != 0 ? 10 : 0);
}

bool is_mpeg_audio(Source& source) { return first_mpeg_frame(source).has_value(); }

std::unique_ptr<AudioReader> open_mpeg(Source& source, const Notify& notify) {
  // Told the file's size, the decoder guesses a length from the first frame's bit rate, and stops there.
  return std::make_unique<CodedReader>(source, Extent{}, notify);
}

}  // namespace phasor::io
