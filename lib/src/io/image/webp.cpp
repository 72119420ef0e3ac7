// The header is read here, so that a picture that is too large is refused before ffmpeg decodes it.
#include "io/bytes.hpp"
#include "io/ffmpeg.hpp"
#include "io/image/raster.hpp"

namespace phasor::io {

namespace {

Raster describe_webp(Source& source) {
  source.spool();
  const std::uint64_t end = little(source.peek(4, 4), 0, 4) + 8;
  if (source.size() < end) fail_cut_off();
  Raster raster;
  bool has_alpha = false;
  for (std::uint64_t at = 12, size = 0; at + 8 <= end; at += 8 + size + size % 2) {
    const std::string chunk = source.peek(at, 18);
    size = little(chunk, 4, 4);
    if (chunk.starts_with("ANIM")) {
      throw Error(ErrorKind::input,
                  "is an animated WebP, which ffmpeg cannot decode; save one frame: webpmux -get frame 1 "
                  "FILE -o out.webp");
    }
    if (chunk.starts_with("VP8 ")) {
      raster.width = little(chunk, 14, 2) & 0x3FFF;
      raster.height = little(chunk, 16, 2) & 0x3FFF;
    }
    if (chunk.starts_with("VP8L")) {
      const std::uint64_t fields = little(chunk, 9, 4);
      raster.width = (fields & 0x3FFF) + 1;
      raster.height = (fields >> 14 & 0x3FFF) + 1;
      has_alpha = (fields >> 28 & 1) != 0;
    }
    has_alpha |= chunk.starts_with("ALPH");
    if (chunk.starts_with("EXIF")) raster.orientation = parse_exif(source.peek(at + 8, size)).orientation;
  }
  if (raster.width == 0) fail_damaged("the WebP holds no picture");
  raster.channels = has_alpha ? 4 : 3;
  return raster;
}

}  // namespace

Raster read_webp(Source& source, const RasterRequest& request) {
  Raster raster = describe_webp(source);
  if (!raster.admit(request)) return raster;
  Ffmpeg ffmpeg(source, {"webp", "WebP", "webp_pipe"},
                {"-xerror", "-frames:v", "1", "-sws_flags", "bilinear+accurate_rnd+full_chroma_int+bitexact",
                 "-pix_fmt", raster.channels == 4 ? "rgba" : "rgb24", "-f", "rawvideo"});
  raster.pixels = ffmpeg.output().take(0, raster.byte_size() + 1);
  if (raster.pixels.size() <= raster.byte_size() && !reading_stopped() && !ffmpeg.succeeded())
    ffmpeg.fail_to_decode();
  ffmpeg.report(request.listener);
  if (raster.pixels.size() != raster.byte_size()) fail_damaged("its pixels do not match its header");
  return raster;
}

}  // namespace phasor::io
