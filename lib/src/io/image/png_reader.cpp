#include <libdeflate.h>

#include <array>
#include <cstring>
#include <memory>

#include "io/bytes.hpp"
#include "io/image/png_filter.hpp"
#include "io/image/raster.hpp"

namespace phasor::io {
namespace {

struct Chunks {
  std::vector<std::string_view> data;
  std::size_t data_size = 0;
  bool transparent = false;
  bool animated = false;
  int orientation = upright;
  std::optional<Calibration> calibration;
};

/// stb_image checks no checksums, so damage would change pixels silently.
Chunks verified_chunks(std::string_view file, bool header_only) {
  Chunks chunks;
  for (std::size_t at = 8;;) {
    const std::size_t size = big(file, at, 4);
    const std::uint64_t checksum = big(file, at + 8 + size, 4);
    const std::string_view name = file.substr(at + 4, 4);
    const std::string_view body = file.substr(at + 8, size);
    const bool shapes_pixels = (name[0] & 0x20) == 0 || name == "tRNS" || name == "eXIf";
    if (shapes_pixels && !header_only && libdeflate_crc32(0, name.data(), size + 4) != checksum)
      fail_damaged("a PNG checksum is wrong");
    if (name == "IEND") return chunks;
    if (name == "IDAT") {
      chunks.data.push_back(body);
      chunks.data_size += size;
    }
    chunks.transparent |= name == "tRNS";
    chunks.animated |= name == "acTL";
    if (name == "eXIf") chunks.orientation = parse_exif(body).orientation;
    if (name == "pHYs" && size == 9 && body[8] == 1)
      chunks.calibration = from_resolution(static_cast<double>(big(body, 0, 4)),
                                           static_cast<double>(big(body, 4, 4)), DotsPer::metre);
    at += size + 12;
  }
}

/// The common layouts, through libdeflate, in a third of stb_image's time.
void decode_plain(Buffer file, const Chunks& chunks, Raster& raster) {
  std::byte* end = file.data();
  for (const std::string_view part : chunks.data)
    end = static_cast<std::byte*>(std::memmove(end, part.data(), part.size())) + part.size();

  const std::size_t step = raster.channels * size_of(raster.type);
  const std::size_t row_size = raster.width * step;
  raster.pixels = Buffer(raster.byte_size() + raster.height);
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  const libdeflate_result result = libdeflate_zlib_decompress(
      inflater.get(), file.data(), chunks.data_size, raster.pixels.data(), raster.pixels.size(), nullptr);
  if (result == LIBDEFLATE_SHORT_OUTPUT) fail_cut_off();
  if (result != LIBDEFLATE_SUCCESS) fail_damaged("its pixels do not decompress");

  unfilter_png(reinterpret_cast<std::uint8_t*>(raster.pixels.data()), raster.height, row_size, step);
  swap_bytes(raster.pixels.data(), raster.byte_size(), size_of(raster.type));
}

}  // namespace

Raster read_png(Source& source, const RasterRequest& request) {
  Buffer buffer = source.take();
  const std::string_view file = text_of(buffer);
  const Chunks chunks = verified_chunks(file, request.header_only);
  if (!has_at(file, 12, "IHDR")) fail_damaged("the PNG has no header");
  enum Field { width_at = 16, height_at = 20, depth_at = 24, colour_type_at, interlace_at = 28 };
  const std::size_t depth = big(file, depth_at, 1);
  const std::size_t colour_type = big(file, colour_type_at, 1);
  constexpr std::size_t palette = 3;
  constexpr std::array<std::size_t, 7> stored_channels{1, 0, 3, 1, 2, 0, 4};
  if (colour_type >= stored_channels.size() || stored_channels[colour_type] == 0)
    fail_damaged("the PNG's colour type is unknown");

  Raster raster;
  raster.width = big(file, width_at, 4);
  raster.height = big(file, height_at, 4);
  raster.type = depth == 16 ? ElementType::uint16 : ElementType::uint8;
  raster.channels = (colour_type == palette ? 3 : stored_channels[colour_type]) +
                    (chunks.transparent && colour_type < 4 ? 1 : 0);
  raster.orientation = chunks.orientation;
  raster.calibration = chunks.calibration;
  if (!raster.admit(request)) return raster;
  constexpr double best_deflate_ratio = 1032;
  const double bits = static_cast<double>(raster.height * raster.width) *
                      static_cast<double>(depth * stored_channels[colour_type]);
  if (bits / 8 > best_deflate_ratio * static_cast<double>(chunks.data_size)) fail_cut_off();
  if (chunks.animated) request.listener.warn("is animated; only its first frame is read");

  const bool interlaced = big(file, interlace_at, 1) != 0;
  if (interlaced || (depth != 8 && depth != 16) || colour_type == palette || chunks.transparent) {
    decode_with_stb(file, raster, static_cast<int>(raster.channels));
  } else {
    raster.prefault_working_memory(request);
    decode_plain(std::move(buffer), chunks, raster);
  }
  return raster;
}

}  // namespace phasor::io
