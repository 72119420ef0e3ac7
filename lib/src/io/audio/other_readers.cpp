#include <array>

#include "io/audio/coded_reader.hpp"
#include "io/audio/riff.hpp"
#include "io/bytes.hpp"

namespace phasor::io {
namespace {

/// A CAF that was written to a pipe has a data size of -1, which libsndfile refuses.
void patch_caf_length(Source& source, Extent& extent, const Notify& notify) {
  std::string header;
  std::uint64_t at = 8;
  while ((header = source.peek(at, 12)).size() == 12 && !header.starts_with("data") &&
         big(header, 4, 8) < extent.size)
    at += 12 + big(header, 4, 8);
  const std::uint64_t present = source.ready(at + 12, 0);
  if (header.size() < 12 || !header.starts_with("data") || big(header, 4, 8) <= present) return;
  if (source.is_regular_file()) notify("is shorter than its header says; read to the end");
  extent.patches[at + 4] = as_big(present, 8);
}

/// libsndfile lacks most of Apple's codings, and gives lossless surround sound in the coder's order of
/// channels.
bool needs_ffmpeg(Source& source) {
  const std::string head = source.peek(0, 52);
  if (head.size() < 52 || !head.starts_with("caff")) return false;
  const std::string coding = head.substr(28, 4);
  if (coding == "alac") return big(head, 44, 4) > 2 || big(head, 32, 4) == 0;  // or with no depth stated
  return coding != "lpcm" && coding != "ulaw" && coding != "alaw";
}

/// libsndfile knows only a few of AIFF's text chunks, and most programs keep their tags in an ID3 one.
void keep_aiff_chunks(Source& source, AudioFormat& format) {
  constexpr std::array kept{"ID3 ", "id3 ", "NAME", "AUTH", "(c) ", "ANNO", "COMT", "MARK", "INST", "CHAN"};
  std::string header;
  for (std::uint64_t at = 12, size = 0;
       format.blocks.size() < 16 && (header = source.peek(at, 8)).size() == 8; at += 8 + size + size % 2) {
    size = big(header, 4, 4);
    const std::string id = header.substr(0, 4);
    if (id == "SSND" && size <= 8) return;
    if (size <= riff::largest_block && std::ranges::find(kept, id) != kept.end())
      format.blocks.push_back({id, source.peek(at + 8, size)});
  }
}

}  // namespace

std::unique_ptr<AudioReader> open_other_audio(Source& source, const Notify& notify) {
  source.spool();
  if (needs_ffmpeg(source)) return open_with_ffmpeg(source, {"caf", "a compressed CAF", "caf"}, notify);
  Extent extent{0, source.size()};
  const std::string magic = source.peek(0, 4);
  if (magic == "caff") patch_caf_length(source, extent, notify);
  auto reader = std::make_unique<CodedReader>(source, std::move(extent), notify);
  if (reader->format().container == "aiff") keep_aiff_chunks(source, reader->editable_format());
  return reader;
}

}  // namespace phasor::io
