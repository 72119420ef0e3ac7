#include <charconv>

#include "io/bytes.hpp"
#include "io/image/raster.hpp"
#include "phasor/text.hpp"

namespace phasor::io {

Raster read_hdr(Source& source, const RasterRequest& request) {
  const Buffer buffer = source.take();
  const std::string_view file = text_of(buffer);
  const std::size_t blank_line = file.find("\n\n");
  if (blank_line == std::string_view::npos) fail_cut_off();
  const auto words = split(file.substr(blank_line + 2, 64), ' ');
  if (words.size() < 4 || words[0] != "-Y" || words[2] != "+X") {
    throw Error(ErrorKind::input,
                "only Radiance pictures stored from the top left can be read; save it again as TIFF");
  }
  Raster raster;
  raster.type = ElementType::float32;
  raster.channels = 3;
  std::from_chars(words[1].begin(), words[1].end(), raster.height);
  std::from_chars(words[3].begin(), words[3].end(), raster.width);
  if (!raster.admit(request)) return raster;
  // The longest run spends eight bytes on 127 pixels.
  if (raster.height * raster.width / 16 > file.size()) fail_cut_off();
  decode_with_stb(file, raster);
  return raster;
}

}  // namespace phasor::io
