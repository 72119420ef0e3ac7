#include <libdeflate.h>

#include <array>
#include <cstring>

#include "io/bytes.hpp"
#include "io/image/deflate.hpp"
#include "io/image/png_filter.hpp"
#include "io/image/raster.hpp"
#include "phasor/io/image.hpp"

namespace phasor::io {
namespace {

class RowFilter {
 public:
  explicit RowFilter(const ArrayView& pixels)
      : pixels_(static_cast<const std::uint8_t*>(pixels.data)),
        sample_size_(size_of(pixels.type)),
        step_(pixels.shape[2] * sample_size_),
        size_(pixels.shape[1] * step_),
        zeros_(size_) {}

  std::size_t filtered_size() const { return size_ + 1; }

  /// Filters work byte by byte, so the bytes of deep samples can be swapped afterwards.
  void apply(int filter, std::size_t y, std::byte* filtered) const {
    filtered[0] = static_cast<std::byte>(filter);
    with_predictor(filter, [&](auto predict) {
      const std::uint8_t* row = pixels_ + y * size_;
      const std::uint8_t* above = y > 0 ? row - size_ : zeros_.data();
      auto* __restrict out = reinterpret_cast<std::uint8_t*>(filtered + 1);
      for (std::size_t x = 0; x < step_; ++x) out[x] = row[x] - predict(0, above[x], 0);
      for (std::size_t x = step_; x < size_; ++x)
        out[x] = row[x] - predict(row[x - step_], above[x], above[x - step_]);
    });
    swap_bytes(filtered + 1, size_, sample_size_);
  }

  /// The filter that leaves the least entropy in a row.
  int best_for(std::size_t y) const {
    Buffer trial(filtered_size());
    std::array<double, 5> bits{};
    for (int filter = 0; filter < 5; ++filter) {
      apply(filter, y, trial.data());
      bits[filter] = entropy_bits(text_of(trial));
    }
    return static_cast<int>(std::ranges::min_element(bits) - bits.begin());
  }

 private:
  const std::uint8_t* pixels_;
  std::size_t sample_size_;
  std::size_t step_;
  std::size_t size_;
  std::vector<std::uint8_t> zeros_;
};

void append_chunk(std::string& file, std::string_view name, std::string_view body) {
  file += as_big(body.size(), 4);
  file += name;
  file += body;
  file += as_big(
      libdeflate_crc32(libdeflate_crc32(0, name.data(), 4), body.empty() ? "" : body.data(), body.size()), 4);
}

std::vector<std::string> compressed_rows(ThreadPool& pool, const ArrayView& pixels) {
  const RowFilter rows(pixels);
  Buffer filtered(pixels.shape[0] * rows.filtered_size());
  // One row picks the filter for the band around it.
  pool.for_ranges(pixels.shape[0], 32, [&](std::size_t begin, std::size_t end) {
    const int filter = rows.best_for((begin + end) / 2);
    for (std::size_t y = begin; y < end; ++y)
      rows.apply(filter, y, filtered.data() + y * rows.filtered_size());
  });
  return zlib_compress(pool, text_of(filtered));
}

std::size_t total_size(const std::vector<std::string>& parts) {
  std::size_t size = 0;
  for (const std::string& part : parts) size += part.size();
  return size;
}

}  // namespace

std::string encode_png(Engine& engine, const ArrayView& pixels, std::string_view palette) {
  require_pixels(pixels);
  constexpr std::size_t longest = 0x7FFFFFFF;
  if (pixels.shape[0] > longest || pixels.shape[1] > longest)
    throw Error(ErrorKind::input, "is too large for PNG; write TIFF or NPY");
  const std::vector<std::string> parts = compressed_rows(engine.pool(), pixels);

  constexpr std::array<std::size_t, 4> colour_types{0, 4, 2, 6};
  std::string file = "\x89PNG\r\n\x1a\n";
  file.reserve(total_size(parts) + 12 * parts.size() + 1024);
  append_chunk(file, "IHDR",
               as_big(pixels.shape[1], 4) + as_big(pixels.shape[0], 4) + as_big(8 * size_of(pixels.type), 1) +
                   as_big(palette.empty() ? colour_types.at(pixels.shape[2] - 1) : 3, 1) + as_big(0, 3));
  if (!palette.empty()) append_chunk(file, "PLTE", palette);
  for (const std::string_view part : parts) {
    for (std::size_t start = 0; start < part.size(); start += longest)
      append_chunk(file, "IDAT", part.substr(start, longest));
  }
  append_chunk(file, "IEND", {});
  return file;
}

}  // namespace phasor::io
