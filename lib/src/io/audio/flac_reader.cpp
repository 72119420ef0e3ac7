#include <array>

#include "io/audio/coded_reader.hpp"
#include "io/bytes.hpp"

namespace phasor::io {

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

}  // namespace phasor::io
