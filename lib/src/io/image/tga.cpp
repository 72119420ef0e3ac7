#include "core/numeric.hpp"
#include "io/bytes.hpp"
#include "io/image/raster.hpp"

namespace phasor::io {
namespace {

constexpr std::size_t header_size = 18;

bool is_depth(std::size_t bits) { return bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32; }
bool is_run_length(std::string_view header) { return (header[2] & 8) != 0; }

/// Up to the end of the pixels, if they are not compressed.
std::size_t plain_size(std::string_view header) {
  return header_size + little(header, 0, 1) + little(header, 5, 2) * divide_up(little(header, 7, 1), 8) +
         little(header, 12, 2) * little(header, 14, 2) * divide_up(little(header, 16, 1), 8);
}

}  // namespace

/// TGA has no signature, so every field must make sense, and the file must not be far longer than its image.
bool is_tga(Source& source) {
  const std::string head = source.peek(0, header_size);
  if (head.size() < header_size) return false;
  const std::size_t layout = little(head, 2, 1) & ~8U;
  const bool palette_fits =
      layout == 1 ? head[1] == 1 && is_depth(little(head, 7, 1)) : head[1] == 0 && little(head, 3, 4) == 0;
  const bool plausible = layout >= 1 && layout <= 3 && palette_fits && is_depth(little(head, 16, 1)) &&
                         little(head, 12, 2) > 0 && little(head, 14, 2) > 0 && little(head, 17, 1) < 64;
  constexpr std::size_t room_for_extensions = 1 << 15;
  return plausible && source.peek(2 * plain_size(head) + room_for_extensions, 1).empty();
}

Raster read_tga(Source& source, const RasterRequest& request) {
  const Buffer buffer = source.take();
  const std::string_view file = text_of(buffer);
  Raster raster;
  raster.width = little(file, 12, 2);
  raster.height = little(file, 14, 2);
  const std::size_t depth = little(file, file[1] == 1 ? 7 : 16, 1);
  raster.channels = (file[2] & 3) == 3 ? depth / 8 : depth == 32 ? 4 : 3;
  const bool right_to_left = (file[17] & 0x10) != 0;
  raster.orientation = right_to_left ? 2 : 1;
  if (!raster.admit(request)) return raster;
  if (plain_size(file) > file.size() * (is_run_length(file) ? 128 : 1)) fail_cut_off();
  decode_with_stb(file, raster);
  return raster;
}

}  // namespace phasor::io
