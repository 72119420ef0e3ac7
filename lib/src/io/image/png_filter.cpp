// Undoing a filter needs the byte to the left, so one row cannot be vectorised. Sixteen rows can, if each
// runs one byte behind the row above it: a wavefront, with one row in each lane.
#include "io/image/png_filter.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "core/numeric.hpp"
#include "io/bytes.hpp"

namespace phasor::io {
namespace {

using ByteTile = std::array<ByteLanes, byte_lanes>;
constexpr std::size_t largest_png_pixel = 8;

/// The lanes of `a` count from 0, and those of `b` from 16.
template <int... lanes>
ByteLanes picked_lanes(ByteLanes a, ByteLanes b) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, lanes...);
#else
  return __builtin_shuffle(a, b, ByteLanes{lanes...});
#endif
}

/// Four perfect shuffles make a transposition.
ByteTile transposed_tile(ByteTile tile) {
  for (int round = 0; round < 4; ++round) {
    ByteTile next;
    for (std::size_t i = 0; i < byte_lanes / 2; ++i) {
      const ByteLanes a = tile[i];
      const ByteLanes b = tile[i + byte_lanes / 2];
      next[2 * i] = picked_lanes<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(a, b);
      next[2 * i + 1] = picked_lanes<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>(a, b);
    }
    tile = next;
  }
  return tile;
}

/// Each lane takes its predecessor's byte, and the first takes `first`.
ByteLanes moved_down(ByteLanes lanes, std::uint8_t first) {
  return picked_lanes<16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14>(lanes, ByteLanes{}) |
         ByteLanes{first};
}

/// `band` holds sixteen rows, `stride` apart, and row r starts with r zeros. `top` is the row above them.
void unfilter_band(std::uint8_t* band, std::size_t stride, ByteLanes filters, const std::uint8_t* top,
                   std::size_t step) {
  const auto uses = [&](std::uint8_t filter) { return static_cast<ByteLanes>(filters == filter); };
  const std::array masks{uses(png_left), uses(png_above), uses(png_average), uses(png_paeth)};
  // The last few columns, by their number modulo the largest pixel.
  std::array<ByteLanes, largest_png_pixel> earlier{};
  std::array<ByteLanes, largest_png_pixel> earlier_above{};
  ByteLanes last{};
  for (std::size_t x = 0; x < stride; x += byte_lanes) {
    ByteTile tile;
    for (std::size_t row = 0; row < byte_lanes; ++row) tile[row] = load_bytes(band + row * stride + x);
    tile = transposed_tile(tile);
    for (std::size_t i = 0; i < byte_lanes; ++i) {
      const ByteLanes left = step == 1 ? last : earlier[(i - step) % largest_png_pixel];
      const ByteLanes corner = earlier_above[(i - step) % largest_png_pixel];
      const ByteLanes above = moved_down(last, top[x + i]);
      tile[i] += (masks[0] & left) | (masks[1] & above) | (masks[2] & average_of(left, above));
      tile[i] += masks[3] & paeth_of(left, above, corner);
      last = earlier[i % largest_png_pixel] = tile[i];
      earlier_above[i % largest_png_pixel] = above;
    }
    tile = transposed_tile(tile);
    for (std::size_t row = 0; row < byte_lanes; ++row) store_bytes(tile[row], band + row * stride + x);
  }
}

template <class Predict>
void subtract_prediction(const std::uint8_t* row, const std::uint8_t* above, std::size_t size,
                         std::size_t step, std::uint8_t* out, Predict predict) {
  // At the ends of the row, bytes that do not exist count as zeros.
  const auto filter_edge = [&](std::size_t x) {
    const std::size_t count = std::min(byte_lanes, size - x);
    const auto lanes = [&](const std::uint8_t* bytes, std::size_t behind) {
      ByteLanes some{};
      for (std::size_t i = x < behind ? behind - x : 0; i < count; ++i) some[i] = bytes[x + i - behind];
      return some;
    };
    const ByteLanes filtered = lanes(row, 0) - predict(lanes(row, step), lanes(above, 0), lanes(above, step));
    std::memcpy(out + x, &filtered, count);
  };
  filter_edge(0);
  std::size_t x = byte_lanes;
  for (; x + byte_lanes <= size; x += byte_lanes)
    store_bytes(load_bytes(row + x) -
                    predict(load_bytes(row + x - step), load_bytes(above + x), load_bytes(above + x - step)),
                out + x);
  if (x < size) filter_edge(x);
}

}  // namespace

void unfilter_png(std::uint8_t* rows, std::size_t height, std::size_t row_size, std::size_t step) {
  assert(step >= 1 && step <= largest_png_pixel);
  const std::size_t stride = divide_up(row_size + byte_lanes, byte_lanes) * byte_lanes;
  // One more row holds the last of the band before.
  Array<std::uint8_t> band({byte_lanes + 1, stride}, 0);
  for (std::size_t first = 0; first < height; first += byte_lanes) {
    const std::size_t count = std::min(byte_lanes, height - first);
    ByteLanes filters{};
    for (std::size_t row = 0; row < count; ++row) {
      const std::uint8_t* stored = rows + (first + row) * (row_size + 1);
      if (stored[0] >= png_filter_count) fail_damaged("a PNG row has an unknown filter");
      filters[row] = stored[0];
      std::memcpy(band.row(row) + row, stored + 1, row_size);
    }
    unfilter_band(band.data(), stride, filters, band.row(byte_lanes), step);
    for (std::size_t row = 0; row < count; ++row)
      std::memcpy(rows + (first + row) * row_size, band.row(row) + row, row_size);
    std::memcpy(band.row(byte_lanes), rows + (first + count - 1) * row_size, row_size);
  }
}

void filter_png_row(PngFilter filter, const std::uint8_t* row, const std::uint8_t* above, std::size_t size,
                    std::size_t step, std::uint8_t* out) {
  out[0] = filter;
  const auto subtract = [&](auto predict) { subtract_prediction(row, above, size, step, out + 1, predict); };
  if (filter == png_none) std::memcpy(out + 1, row, size);
  if (filter == png_left) subtract([](ByteLanes left, ByteLanes, ByteLanes) { return left; });
  if (filter == png_above) subtract([](ByteLanes, ByteLanes up, ByteLanes) { return up; });
  if (filter == png_average)
    subtract([](ByteLanes left, ByteLanes up, ByteLanes) { return average_of(left, up); });
  if (filter == png_paeth)
    subtract([](ByteLanes left, ByteLanes up, ByteLanes corner) { return paeth_of(left, up, corner); });
}

}  // namespace phasor::io
