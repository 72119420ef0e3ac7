#include <cstdlib>
#include <cstring>

#include "core/numeric.hpp"
#include "io/bytes.hpp"
#include "io/image/raster.hpp"

namespace phasor::io {
namespace {

struct Header {
  explicit Header(std::string_view file)
      : pixels_at(little(file, 10, 4)),
        size(little(file, 14, 4)),
        is_os2(size == 12),
        width(is_os2 ? little(file, 18, 2) : little(file, 18, 4)),
        signed_height(static_cast<std::int32_t>(is_os2 ? little(file, 20, 2) : little(file, 22, 4))),
        depth(little(file, is_os2 ? 24 : 28, 2)),
        compression(is_os2 ? 0 : little(file, 30, 4)) {}

  bool is_run_length() const { return (compression == 1 && depth == 8) || (compression == 2 && depth == 4); }
  std::size_t row_size() const { return divide_up(width * depth, 32) * 4; }

  std::size_t pixels_at;
  std::size_t size;
  bool is_os2;
  std::size_t width;
  std::int64_t signed_height;  ///< negative when the top row comes first
  std::size_t depth;
  std::size_t compression;
};

template <class Put>
void decode_runs(std::string_view data, const Header& header, std::size_t height, const Put& put) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(data.data());
  for (std::size_t at = 0, x = 0, y = 0; y < height;) {
    const std::size_t run = little(data, at, 1);
    const std::size_t code = little(data, at + 1, 1);
    at += 2;
    if (run > 0) {
      for (std::size_t i = 0; i < run; ++i)
        put(y, x++, packed_sample(bytes + at - 1, i % (8 / header.depth), header.depth));
    } else if (code == 0) {
      x = 0;
      ++y;
    } else if (code == 1) {
      return;
    } else if (code == 2) {
      x += little(data, at++, 1);
      y += little(data, at++, 1);
    } else {
      const std::size_t size = divide_up(code * header.depth, 16) * 2;
      if (at + size > data.size()) fail_cut_off();
      for (std::size_t i = 0; i < code; ++i) put(y, x++, packed_sample(bytes + at, i, header.depth));
      at += size;
    }
  }
}

/// stb_image refuses run-length coding, which is how ImageMagick writes grey and palette images.
void decode_palette(std::string_view file, const Header& header, Raster& raster) {
  const std::size_t entry_size = header.is_os2 ? 3 : 4;
  const std::string_view palette = file.substr(14 + header.size, header.pixels_at - 14 - header.size);
  const std::string_view data = file.substr(header.pixels_at);
  raster.pixels = Buffer(raster.byte_size());
  const auto put = [&](std::size_t y, std::size_t x, std::size_t index) {
    if (x >= raster.width) return;
    if (index * entry_size + 3 > palette.size()) fail_damaged("a pixel lies outside the palette");
    const std::size_t row = header.signed_height < 0 ? y : raster.height - 1 - y;
    const char* bgr = palette.data() + index * entry_size;
    std::reverse_copy(bgr, bgr + 3,
                      reinterpret_cast<char*>(raster.pixels.data()) + 3 * (row * raster.width + x));
  };
  // A first pass finds a cut-off file before any pixel is touched.
  if (header.is_run_length())
    decode_runs(data, header, raster.height, [](std::size_t, std::size_t, std::size_t) {});
  for (std::size_t y = 0; y < raster.height; ++y) {
    const auto* row = reinterpret_cast<const unsigned char*>(data.data());
    for (std::size_t x = 0; x < raster.width; ++x) {
      put(y, x, header.is_run_length() ? 0 : packed_sample(row + y * header.row_size(), x, header.depth));
    }
  }
  if (header.is_run_length()) decode_runs(data, header, raster.height, put);
}

}  // namespace

bool is_bmp(Source& source) {
  const std::string head = source.peek(0, 18);
  return head.size() == 18 && head.starts_with("BM") && little(head, 14, 4) >= 12 &&
         little(head, 14, 4) <= 124;
}

Raster read_bmp(Source& source, const RasterRequest& request) {
  Buffer buffer = source.take();
  const std::string_view file = text_of(buffer);
  const Header header(file);
  Raster raster;
  raster.width = header.width;
  raster.height = std::abs(header.signed_height);
  raster.channels = header.depth == 32 ? 4 : 3;
  if (header.depth == 0 || header.depth > 32 ||
      (header.depth <= 8 && header.compression != 0 && !header.is_run_length())) {
    throw Error(ErrorKind::input, "this kind of BMP cannot be read; save it again as PNG");
  }
  if (!raster.admit(request)) return raster;
  constexpr std::size_t bit_fields = 3;
  const std::size_t header_end =
      14 + header.size + (header.size == 40 && header.compression == bit_fields ? 12 : 0);
  if (header.pixels_at < header_end) fail_damaged("the BMP's pixels overlap its header");
  // Runs can skip whole rows, but no writer gets a thousand pixels into a byte.
  const std::size_t least = header.is_run_length() ? raster.height * raster.width / 1000
                                                   : (raster.height - 1) * header.row_size() +
                                                         divide_up(header.width * header.depth, 8);
  if (header.pixels_at + least > file.size()) fail_cut_off();

  if (header.depth <= 8) {
    decode_palette(file, header, raster);
    return raster;
  }
  // stb_image wants the pixels right after the header, where some writers put a palette or a colour profile.
  const std::size_t gap = header.pixels_at - header_end;
  std::memcpy(buffer.data() + 10, as_little(header_end, 4).data(), 4);
  std::memmove(buffer.data() + gap, buffer.data(), header_end);
  decode_with_stb(file.substr(gap), raster);
  return raster;
}

}  // namespace phasor::io
