#include "io/bytes.hpp"
#include "io/image/raster.hpp"

namespace phasor::io {
namespace {

struct Frames {
  std::size_t count = 0;
  /// The flags that make a colour of the first frame transparent; 0 if none is.
  std::size_t transparency_at = 0;
};

Frames scan_frames(std::string_view file) {
  const auto palette_size = [&](std::size_t flags_at) {
    const std::size_t flags = little(file, flags_at, 1);
    return (flags & 0x80) != 0 ? std::size_t{6} << (flags & 7) : 0;
  };
  Frames frames;
  for (std::size_t at = 13 + palette_size(10);
       frames.count == 0 || (frames.count == 1 && at < file.size());) {
    const std::size_t introducer = little(file, at, 1);
    if (introducer == ',') {
      ++frames.count;
      at += 11 + palette_size(at + 9);
    } else if (introducer == '!') {
      if (frames.count == 0 && little(file, at + 1, 1) == 0xF9 && (little(file, at + 3, 1) & 1) != 0)
        frames.transparency_at = at + 3;
      at += 2;
    } else {
      break;
    }
    while (const std::size_t size = little(file, at++, 1)) at += size;
  }
  return frames;
}

}  // namespace

Raster read_gif(Source& source, const RasterRequest& request) {
  Buffer buffer = source.take();
  const std::string_view file = text_of(buffer);
  const Frames frames = scan_frames(file);
  Raster raster;
  raster.width = little(file, 6, 2);
  raster.height = little(file, 8, 2);
  raster.channels = frames.transparency_at > 0 ? 4 : 3;
  if (!raster.admit(request)) return raster;
  constexpr std::size_t best_lzw_ratio = 4096;
  if (raster.width * raster.height > best_lzw_ratio * file.size()) fail_cut_off();
  if (frames.count > 1) request.notify("is animated; only its first frame is read");
  decode_with_stb(file, raster, static_cast<int>(raster.channels));
  if (frames.transparency_at == 0) return raster;

  // stb_image leaves transparent pixels black, so their stored colour takes a second, opaque decoding.
  buffer.data()[frames.transparency_at] &= ~std::byte{1};
  Raster opaque;
  decode_with_stb(file, opaque, 4);
  for (std::size_t i = 3; i < raster.byte_size(); i += 4) opaque.pixels.data()[i] = raster.pixels.data()[i];
  return opaque;
}

}  // namespace phasor::io
