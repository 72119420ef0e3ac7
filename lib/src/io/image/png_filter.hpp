#pragma once

#include <cstdint>
#include <cstring>

namespace phasor::io {

/// Sixteen bytes side by side, which every 64-bit processor has in a register.
using ByteLanes = std::uint8_t __attribute__((vector_size(16)));
inline constexpr std::size_t byte_lanes = sizeof(ByteLanes);

inline ByteLanes load_bytes(const void* from) {
  ByteLanes bytes;
  std::memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

inline void store_bytes(ByteLanes bytes, void* to) { std::memcpy(to, &bytes, sizeof bytes); }

/// How a PNG row predicts a byte from those to its left, above it, and in the corner between them.
enum PngFilter : std::uint8_t { png_none, png_left, png_above, png_average, png_paeth, png_filter_count };

inline ByteLanes average_of(ByteLanes left, ByteLanes above) {
  return (left & above) + ((left ^ above) >> 1);
}

/// The neighbour that is nearest to left + above - corner, worked out within bytes.
inline ByteLanes paeth_of(ByteLanes left, ByteLanes above, ByteLanes corner) {
  const auto smaller = [](ByteLanes a, ByteLanes b) { return a < b ? a : b; };
  const auto distance = [&](ByteLanes a, ByteLanes b) { return (a > b ? a : b) - smaller(a, b); };
  const ByteLanes from_left = distance(above, corner);
  const ByteLanes from_above = distance(left, corner);
  // If both lie on one side of the corner, it is never the nearest, and 255 does as well as the true sum.
  const ByteLanes from_corner =
      distance(from_left, from_above) | static_cast<ByteLanes>((left >= corner) == (above >= corner));
  const ByteLanes least = smaller(from_left, from_above);
  return least <= from_corner ? (least == from_left ? left : above) : corner;
}

/// In place: `height` rows of a filter's number and `row_size` bytes move up over those numbers. `step` is
/// the bytes of a pixel.
void unfilter_png(std::uint8_t* rows, std::size_t height, std::size_t row_size, std::size_t step);

/// Writes the filter's number and the `size` filtered bytes of a row.
void filter_png_row(PngFilter filter, const std::uint8_t* row, const std::uint8_t* above, std::size_t size,
                    std::size_t step, std::uint8_t* out);

}  // namespace phasor::io
