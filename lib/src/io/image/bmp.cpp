// stb_image refuses run-length coding, which is how ImageMagick writes grey and palette images, and misplaces
// the colour masks of the headers that Photoshop and GIMP write.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "core/numeric.hpp"
#include "io/bytes.hpp"
#include "io/image/raster.hpp"

namespace phasor::io {
namespace {

enum BmpCoding { bmp_plain, bmp_runs_8, bmp_runs_4, bmp_bit_fields, bmp_alpha_bit_fields = 6 };

/// Any of the headers of Windows (40, 52, 56, 108 or 124 bytes) and OS/2 (12, or 16 to 64).
struct BmpHeader {
  explicit BmpHeader(std::string_view bytes)
      : file(bytes),
        pixels_at(little(file, 10, 4)),
        size(little(file, 14, 4)),
        is_oldest(size == 12),
        width(is_oldest ? little(file, 18, 2) : little(file, 18, 4)),
        signed_height(static_cast<std::int32_t>(is_oldest ? little(file, 20, 2) : little(file, 22, 4))),
        depth(little(file, is_oldest ? 24 : 28, 2)),
        compression(field(30)) {}

  /// 0 if the header is too short to have it.
  std::size_t field(std::size_t at) const { return at + 4 <= 14 + size ? little(file, at, 4) : 0; }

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
    std::vector<std::uint32_t> stated;
    for (std::size_t at = 54; at < 66; at += 4) stated.push_back(little(file, at, 4));
    if ((size >= 56 || compression == bmp_alpha_bit_fields) && little(file, 66, 4) != 0)
      stated.push_back(little(file, 66, 4));
    return stated;
  }

  std::string_view file;
  std::size_t pixels_at;
  std::size_t size;
  bool is_oldest;
  std::size_t width;
  std::int64_t signed_height;  ///< negative when the top row comes first
  std::size_t depth;
  std::size_t compression;
};

/// Fills the range of T by repeating the field's bits.
template <class T>
std::vector<T> bit_field_levels(int bits) {
  constexpr int wanted = 8 * sizeof(T);
  std::vector<T> levels(std::size_t{1} << bits);
  for (std::size_t value = 1; value < levels.size(); ++value) {
    std::uint64_t repeated = 0;
    int held = 0;
    for (; held < wanted; held += bits) repeated = repeated << bits | value;
    levels[value] = static_cast<T>(repeated >> (held - wanted));
  }
  return levels;
}

int bit_field_width(std::uint32_t mask) {
  return mask == 0 ? 0 : 32 - std::countl_zero(mask) - std::countr_zero(mask);
}

template <class T>
void decode_bit_fields(const BmpHeader& header, const std::vector<std::uint32_t>& masks, Raster& raster) {
  raster.pixels = Buffer(raster.byte_size());
  const std::size_t step = header.depth / 8;
  for (std::size_t channel = 0; channel < masks.size(); ++channel) {
    const int bits = std::min(bit_field_width(masks[channel]), 16);
    const int shift = bits == 0 ? 0 : 32 - std::countl_zero(masks[channel]) - bits;
    const std::vector<T> levels = bit_field_levels<T>(bits);
    for (std::size_t y = 0; y < raster.height; ++y) {
      // Each word ends with its pixel, so that none reaches past the end of the file.
      const char* words = header.file.data() + header.pixels_at + y * header.row_size() + step - 4;
      T* out = reinterpret_cast<T*>(raster.pixels.data()) + header.row_of(y) * raster.width * masks.size() +
               channel;
      for (std::size_t x = 0; x < raster.width; ++x) {
        std::uint32_t word = 0;
        std::memcpy(&word, words + x * step, sizeof word);
        out[x * masks.size()] = levels[(word >> (32 - header.depth) & masks[channel]) >> shift];
      }
    }
  }
}

/// Most programs leave the fourth byte of a plain pixel at zero, and do not mean it as alpha.
void fill_unused_alpha(Raster& raster) {
  std::byte* pixels = raster.pixels.data();
  for (std::size_t at = 3; at < raster.pixels.size(); at += 4) {
    if (pixels[at] != std::byte{0}) return;
  }
  for (std::size_t at = 3; at < raster.pixels.size(); at += 4) pixels[at] = std::byte{255};
}

template <class Put>
void decode_runs(std::string_view data, const BmpHeader& header, std::size_t height, const Put& put) {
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

void decode_palette(std::string_view file, const BmpHeader& header, Raster& raster) {
  const std::size_t entry_size = header.is_oldest ? 3 : 4;
  const std::string_view palette = file.substr(14 + header.size, header.pixels_at - 14 - header.size);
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
  const std::string head = source.peek(0, 18);
  return head.size() == 18 && head.starts_with("BM") && little(head, 14, 4) >= 12 &&
         little(head, 14, 4) <= 124;
}

Raster read_bmp(Source& source, const RasterRequest& request) {
  const Buffer buffer = source.take();
  const std::string_view file = text_of(buffer);
  const BmpHeader header(file);
  if (!header.is_readable())
    throw Error(ErrorKind::input, "this kind of BMP cannot be read; save it again as PNG");
  const std::vector<std::uint32_t> masks = header.masks();
  const bool is_deep =
      std::ranges::any_of(masks, [](std::uint32_t mask) { return bit_field_width(mask) > 8; });
  Raster raster;
  raster.type = is_deep ? ElementType::uint16 : ElementType::uint8;
  raster.width = header.width;
  raster.height = std::abs(header.signed_height);
  raster.channels = masks.size();
  raster.calibration = from_resolution(static_cast<double>(header.field(38)),
                                       static_cast<double>(header.field(42)), DotsPer::metre);
  if (!raster.admit(request)) return raster;
  if (header.pixels_at < 14 + header.size) fail_damaged("the BMP's pixels overlap its header");
  // Runs can skip whole rows, but no writer gets a thousand pixels into a byte.
  const std::size_t least = header.is_run_length() ? raster.height * raster.width / 1000
                                                   : (raster.height - 1) * header.row_size() +
                                                         divide_up(header.width * header.depth, 8);
  if (header.pixels_at + least > file.size()) fail_cut_off();

  if (header.depth <= 8) {
    decode_palette(file, header, raster);
    return raster;
  }
  (is_deep ? decode_bit_fields<std::uint16_t> : decode_bit_fields<std::uint8_t>)(header, masks, raster);
  if (header.depth == 32 && !header.has_masks()) fill_unused_alpha(raster);
  return raster;
}

}  // namespace phasor::io
