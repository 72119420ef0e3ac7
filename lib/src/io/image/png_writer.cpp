#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "io/bytes.hpp"
#include "io/image/deflate.hpp"
#include "io/image/png_filter.hpp"
#include "io/image/raster.hpp"
#include "phasor/io/image.hpp"

namespace phasor::io {
namespace {

/// Of any number in a PNG: the size of a chunk or of a side, or a resolution.
constexpr std::size_t longest_in_png = 0x7FFFFFFF;

class RowFilter {
 public:
  explicit RowFilter(const ArrayView& pixels)
      : pixels_(static_cast<const std::uint8_t*>(pixels.data)),
        sample_size_(size_of(pixels.type)),
        step_(pixels.shape[2] * sample_size_),
        size_(pixels.shape[1] * step_),
        zeros_(size_) {}

  std::size_t filtered_size() const { return size_ + 1; }

  /// The row in the middle of each band picks the filter for the band.
  void filter_rows(std::size_t begin, std::size_t end, std::byte* out) const {
    constexpr std::size_t band = 64;
    for (std::size_t top = begin; top < end; top += band) {
      const std::size_t bottom = std::min(end, top + band);
      const PngFilter filter = best_for((top + bottom) / 2, out);
      for (std::size_t y = top; y < bottom; ++y, out += filtered_size()) apply(filter, y, out);
    }
  }

 private:
  /// Filters work byte by byte, so the bytes of deep samples can be swapped afterwards.
  void apply(PngFilter filter, std::size_t y, std::byte* filtered) const {
    const std::uint8_t* row = pixels_ + y * size_;
    filter_png_row(filter, row, y > 0 ? row - size_ : zeros_.data(), size_, step_,
                   reinterpret_cast<std::uint8_t*>(filtered));
    swap_bytes(filtered + 1, size_, sample_size_);
  }

  /// The filter that leaves the least entropy in a row.
  PngFilter best_for(std::size_t y, std::byte* trial) const {
    std::array<double, png_filter_count> bits{};
    for (std::size_t filter = 0; filter < bits.size(); ++filter) {
      apply(static_cast<PngFilter>(filter), y, trial);
      bits[filter] = entropy_bits({reinterpret_cast<const char*>(trial), filtered_size()});
    }
    return static_cast<PngFilter>(std::ranges::min_element(bits) - bits.begin());
  }

  const std::uint8_t* pixels_;
  std::size_t sample_size_;
  std::size_t step_;
  std::size_t size_;
  std::vector<std::uint8_t> zeros_;
};

/// The body of a pHYs chunk, or nothing if it would be out by over half a percent.
std::string png_resolution(const PixelSize& size) {
  constexpr double fewest_per_metre = 100;
  constexpr std::size_t in_metres = 1;
  std::string body;
  for (const double length : {size.x, size.y}) {
    const double metres = length * metres_in(size.unit).value_or(0);
    if (!(metres * fewest_per_metre <= 1 && metres * longest_in_png >= 1)) return {};
    body += as_big(std::llround(1 / metres), 4);
  }
  return body + as_big(in_metres, 1);
}

void emit_png(Engine& engine, const ArrayView& pixels, std::string_view palette,
              const std::string& resolution, const std::function<void(std::string_view)>& emit) {
  require_pixels(pixels);
  const std::size_t height = pixels.shape[0];
  if (height > longest_in_png || pixels.shape[1] > longest_in_png)
    throw Error(ErrorKind::input, "is too large for PNG; write TIFF or NPY");
  const auto emit_chunk = [&](std::string_view name, std::string_view body) {
    emit(as_big(body.size(), 4).append(name));
    emit(body);
    emit(as_big(
        libdeflate_crc32(libdeflate_crc32(0, name.data(), 4), body.empty() ? "" : body.data(), body.size()),
        4));
  };
  constexpr std::array<std::size_t, 4> colour_types{0, 4, 2, 6};
  emit("\x89PNG\r\n\x1a\n");
  emit_chunk("IHDR", as_big(pixels.shape[1], 4) + as_big(height, 4) + as_big(8 * size_of(pixels.type), 1) +
                         as_big(palette.empty() ? colour_types.at(pixels.shape[2] - 1) : 3, 1) +
                         as_big(0, 3));
  if (!resolution.empty()) emit_chunk("pHYs", resolution);
  if (!palette.empty()) emit_chunk("PLTE", palette);

  AnyArray copy;
  const RowFilter rows(contiguous(pixels, copy));
  const std::size_t block_rows = 1 + deflate_block_size / rows.filtered_size();
  const auto make_block = [&](std::size_t block, std::byte* out) {
    rows.filter_rows(block * block_rows, std::min(height, (block + 1) * block_rows), out);
  };
  zlib_compress(engine.pool(), {height * rows.filtered_size(), block_rows * rows.filtered_size(), make_block},
                [&](std::string_view part) {
                  for (std::size_t start = 0; start < part.size(); start += longest_in_png)
                    emit_chunk("IDAT", part.substr(start, longest_in_png));
                });
  emit_chunk("IEND", {});
}

}  // namespace

std::string encode_png(Engine& engine, const ArrayView& pixels, std::string_view palette) {
  std::string file;
  emit_png(engine, pixels, palette, {}, [&](std::string_view bytes) { file += bytes; });
  return file;
}

void write_png(Sink& sink, Engine& engine, const ArrayView& pixels, std::string_view palette,
               const std::optional<PixelSize>& calibration) {
  emit_png(engine, pixels, palette, calibration ? png_resolution(*calibration) : "",
           [&](std::string_view bytes) { sink.write(bytes); });
}

}  // namespace phasor::io
