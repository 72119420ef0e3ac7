// stb_image decodes true colour. Palettes and deep channels are decoded here: it refuses run-length coding,
// which is how ImageMagick writes grey images, and channels of over 8 bits, and it does not check an index
// against the palette.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "core/numeric.hpp"
#include "io/bytes.hpp"
#include "io/image/raster.hpp"

namespace phasor::io {
namespace {

enum BmpCoding { bmp_plain, bmp_runs_8, bmp_runs_4, bmp_bit_fields, bmp_alpha_bit_fields = 6 };

constexpr std::size_t bmp_file_header_size = 14;
constexpr std::size_t bmp_core_header_size = 12;
constexpr std::size_t bmp_v3_header_size = 56;
constexpr std::size_t bmp_v4_header_size = 108;
constexpr std::size_t bmp_v5_header_size = 124;

/// Offsets from the start of the file.
enum BmpField { bmp_compression = 30, bmp_x_resolution = 38, bmp_y_resolution = 42, bmp_masks = 54 };

/// Any of the headers of Windows (40, 52, 56, 108 or 124 bytes) and OS/2 (12, or 16 to 64).
struct BmpHeader {
  explicit BmpHeader(std::string_view bytes)
      : file(bytes),
        pixels_at(little(file, 10, 4)),
        size(little(file, 14, 4)),
        is_core(size == bmp_core_header_size),
        width(is_core ? little(file, 18, 2) : little(file, 18, 4)),
        signed_height(static_cast<std::int32_t>(is_core ? little(file, 20, 2) : little(file, 22, 4))),
        depth(little(file, is_core ? 24 : 28, 2)),
        compression(field(bmp_compression)) {}

  std::size_t end() const { return bmp_file_header_size + size; }
  /// 0 if the header is too short to have it.
  std::size_t field(std::size_t at) const { return at + 4 <= end() ? little(file, at, 4) : 0; }

  bool is_run_length() const {
    return (compression == bmp_runs_8 && depth == 8) || (compression == bmp_runs_4 && depth == 4);
  }
  bool has_masks() const {
    return (compression == bmp_bit_fields || compression == bmp_alpha_bit_fields) &&
           (depth == 16 || depth == 32);
  }
  bool is_readable() const {
    const bool is_depth = depth == 24 || (std::has_single_bit(depth) && depth <= 32);
    return is_depth && (compression == bmp_plain || is_run_length() || has_masks());
  }
  std::size_t row_size() const { return divide_up(width * depth, 32) * 4; }
  std::size_t row_of(std::size_t y) const { return signed_height < 0 ? y : signed_height - 1 - y; }

  /// The bits of red, green, blue, and alpha if there is any.
  std::vector<std::uint32_t> masks() const {
    if (depth <= 8 || depth == 24) return {0xFF0000, 0xFF00, 0xFF};
    if (!has_masks() && depth == 16) return {0x7C00, 0x3E0, 0x1F};
    if (!has_masks()) return {0xFF0000, 0xFF00, 0xFF, 0xFF000000};
    // They follow a header of 40 bytes, and lie at the same place inside a longer one.
    const auto mask = [&](std::size_t channel) -> std::uint32_t {
      return little(file, bmp_masks + 4 * channel, 4);
    };
    std::vector stated{mask(0), mask(1), mask(2)};
    if ((size >= bmp_v3_header_size || compression == bmp_alpha_bit_fields) && mask(3) != 0)
      stated.push_back(mask(3));
    return stated;
  }

  std::string_view file;
  std::size_t pixels_at;
  std::size_t size;
  /// OS/2's first header, with sizes of 16 bits.
  bool is_core;
  std::size_t width;
  std::int64_t signed_height;  ///< negative when the top row comes first
  std::size_t depth;
  std::size_t compression;
};

/// stb_image knows only some versions of the header, and misplaces the masks of the one that Photoshop and
/// GIMP write. So it is always given version 4.
std::string as_v4_header(const BmpHeader& header) {
  constexpr std::size_t size = bmp_file_header_size + bmp_v4_header_size;
  constexpr std::size_t planes = 1;
  std::string bytes = "BM" + as_little(0, 8) + as_little(size, 4) + as_little(bmp_v4_header_size, 4) +
                      as_little(header.width, 4) + as_little(header.signed_height, 4) + as_little(planes, 2) +
                      as_little(header.depth, 2) +
                      as_little(header.has_masks() ? bmp_bit_fields : bmp_plain, 4);
  bytes.resize(bmp_masks);
  for (const std::uint32_t mask : header.masks()) bytes += as_little(mask, 4);
  bytes.resize(size);
  return bytes;
}

/// Scales each channel to 16 bits.
void decode_deep_channels(const BmpHeader& header, Raster& raster) {
  raster.pixels = Buffer(raster.byte_size());
  const std::vector<std::uint32_t> masks = header.masks();
  const std::size_t step = header.depth / 8;
  for (std::size_t y = 0; y < raster.height; ++y) {
    auto* out = reinterpret_cast<std::uint16_t*>(raster.pixels.data()) +
                header.row_of(y) * raster.width * masks.size();
    for (std::size_t x = 0; x < raster.width; ++x) {
      const std::uint64_t pixel =
          little(header.file, header.pixels_at + y * header.row_size() + x * step, step);
      for (const std::uint32_t mask : masks)
        *out++ = mask == 0 ? 0 : ((pixel & mask) * UINT16_MAX + mask / 2) / mask;
    }
  }
}

template <class Put>
void decode_runs(std::string_view data, const BmpHeader& header, std::size_t height, const Put& put) {
  enum Escape { end_of_line, end_of_bitmap, delta };
  const auto* bytes = reinterpret_cast<const unsigned char*>(data.data());
  for (std::size_t at = 0, x = 0, y = 0; y < height;) {
    const std::size_t run = little(data, at, 1);
    const std::size_t code = little(data, at + 1, 1);
    at += 2;
    if (run > 0) {
      for (std::size_t i = 0; i < run; ++i)
        put(y, x++, packed_sample(bytes + at - 1, i % (8 / header.depth), header.depth));
    } else if (code == end_of_line) {
      x = 0;
      ++y;
    } else if (code == end_of_bitmap) {
      return;
    } else if (code == delta) {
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

void decode_palette(std::string_view file, const BmpHeader& header, Raster& raster) {
  const std::size_t entry_size = header.is_core ? 3 : 4;
  const std::string_view palette = file.substr(header.end(), header.pixels_at - header.end());
  const std::string_view data = file.substr(header.pixels_at);
  raster.pixels = Buffer(raster.byte_size());
  const auto put = [&](std::size_t y, std::size_t x, std::size_t index) {
    if (x >= raster.width) return;
    if (index * entry_size + 3 > palette.size()) fail_damaged("a pixel lies outside the palette");
    const std::size_t row = header.row_of(y);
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
  const std::string head = source.peek(0, bmp_file_header_size + 4);
  if (head.size() < bmp_file_header_size + 4 || !head.starts_with("BM")) return false;
  const std::size_t size = little(head, bmp_file_header_size, 4);
  return size >= bmp_core_header_size && size <= bmp_v5_header_size;
}

Raster read_bmp(Source& source, const RasterRequest& request) {
  const Buffer buffer = source.take();
  const std::string_view file = text_of(buffer);
  const BmpHeader header(file);
  if (!header.is_readable())
    throw Error(ErrorKind::input, "this kind of BMP cannot be read; save it again as PNG");
  const std::vector<std::uint32_t> masks = header.masks();
  const bool is_deep = std::ranges::any_of(masks, [](std::uint32_t mask) { return std::popcount(mask) > 8; });
  Raster raster;
  raster.type = is_deep ? ElementType::uint16 : ElementType::uint8;
  raster.width = header.width;
  raster.height = std::abs(header.signed_height);
  raster.channels = masks.size();
  raster.calibration = from_resolution(static_cast<double>(header.field(bmp_x_resolution)),
                                       static_cast<double>(header.field(bmp_y_resolution)), DotsPer::metre);
  if (!raster.admit(request)) return raster;
  if (header.pixels_at < header.end()) fail_damaged("the BMP's pixels overlap its header");
  // Runs can skip whole rows, but no writer gets a thousand pixels into a byte.
  const std::size_t least = header.is_run_length() ? raster.height * raster.width / 1000
                                                   : (raster.height - 1) * header.row_size() +
                                                         divide_up(header.width * header.depth, 8);
  if (header.pixels_at + least > file.size()) fail_cut_off();

  if (header.depth <= 8) {
    decode_palette(file, header, raster);
  } else if (is_deep) {
    decode_deep_channels(header, raster);
  } else {
    decode_with_stb(file.substr(header.pixels_at), raster, static_cast<int>(masks.size()),
                    as_v4_header(header));
  }
  return raster;
}

}  // namespace phasor::io
