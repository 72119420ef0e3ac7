// What each container needs before libsndfile reads it whole and right.
#include <array>

#include "core/text.hpp"
#include "io/audio/coded_reader.hpp"
#include "io/audio/riff.hpp"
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

/// Streams that were joined end to end, as `cat` and internet radio make them.
class ChainedReader final : public AudioReader {
 public:
  ChainedReader(Source& source, std::vector<Extent> links, Notify notify)
      : source_(source), links_(std::move(links)), notify_(std::move(notify)) {
    format_ = open(0)->format();
    for (std::size_t link = 1; link < links_.size(); ++link) {
      const AudioFormat other = open(link)->format();
      if (other.rate != format_.rate || other.channels != format_.channels || other.type != format_.type) {
        throw Error(ErrorKind::input,
                    "chains streams of different rates or channels; convert it: ffmpeg -i FILE out.wav");
      }
      format_.frames =
          format_.frames && other.frames ? std::optional(*format_.frames + *other.frames) : std::nullopt;
    }
  }

  ArrayView next() override {
    for (;; current_.reset()) {
      if (!current_ && next_link_ == links_.size()) return {nullptr, format_.type, {0, format_.channels}};
      if (!current_) current_ = open(next_link_++);
      if (ArrayView block = current_->next(); block.shape[0] > 0) return block;
    }
  }

 private:
  std::unique_ptr<AudioReader> open(std::size_t link) {
    return std::make_unique<CodedReader>(source_, links_[link], notify_);
  }

  Source& source_;
  std::vector<Extent> links_;
  Notify notify_;
  std::unique_ptr<AudioReader> current_;
  std::size_t next_link_ = 0;
};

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

std::unique_ptr<AudioReader> open_flac(Source& source, const Notify& notify) {
  const std::uint64_t start = skip_id3(source);
  std::vector<MetadataBlock> blocks;
  constexpr std::array kept_types{2, 4, 6};  // application data, comments and pictures
  bool last = false;
  for (std::uint64_t at = start + 4, size = 0; !last; at += 4 + size) {
    const std::string header = source.peek(at, 4);
    size = big(header, 1, 3);
    last = (header[0] & 0x80) != 0;
    const auto type = static_cast<char>(header[0] & 0x7F);
    if (blocks.size() < 16 && std::ranges::find(kept_types, type) != kept_types.end())
      blocks.push_back({{type}, source.peek(at + 4, size)});
  }
  auto reader = std::make_unique<CodedReader>(
      source, Extent{start, source.size() ? std::optional(source.ready(start, 0)) : std::nullopt}, notify);
  reader->editable_format().blocks = std::move(blocks);
  return reader;
}

std::unique_ptr<AudioReader> open_ogg(Source& source, const Notify& notify) {
  source.spool();
  constexpr std::size_t header_size = 27;
  std::vector<Extent> links{{}};
  bool opening = true;
  bool closed = false;
  std::uint64_t at = 0;
  for (std::string page;
       (page = source.peek(at, header_size + 255)).size() >= header_size && page.starts_with("OggS");) {
    const bool begins_stream = (page[5] & 2) != 0;
    if (begins_stream && !opening) links.push_back({at});
    opening = begins_stream;
    at += header_size;
    for (const unsigned char lacing : page.substr(header_size, little(page, 26, 1))) at += 1 + lacing;
    closed = (page[5] & 4) != 0 && at <= source.size();
  }
  if (!closed && source.is_regular_file()) notify("is cut off or damaged; read as far as it goes");
  for (std::size_t i = 0; i < links.size(); ++i) {
    links[i].size =
        (i + 1 < links.size() ? links[i + 1].offset : source.size().value_or(0)) - links[i].offset;
  }
  return std::make_unique<ChainedReader>(source, std::move(links), notify);
}

std::unique_ptr<AudioReader> open_other_audio(Source& source, const Notify& notify) {
  source.spool();
  Extent extent{0, source.size()};
  const std::string magic = source.peek(0, 4);
  if (magic == "caff") patch_caf_length(source, extent, notify);
  auto reader = std::make_unique<CodedReader>(source, std::move(extent), notify);
  if (reader->format().container == "aiff") keep_aiff_chunks(source, reader->editable_format());
  return reader;
}

}  // namespace phasor::io
