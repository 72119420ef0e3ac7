#include "io/float_text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace phasor::io {
namespace {

constexpr std::array<double, 12> decimal_scales{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11};

/// With leading zeros, the first digit in the lowest byte.
std::uint64_t eight_digits(std::uint64_t number) {
  const std::uint64_t fours = number / 10000 | number % 10000 << 32;
  const std::uint64_t high_pairs = fours * 10486 >> 20 & 0x7F0000007F;  // divides each half by 100
  const std::uint64_t pairs = high_pairs | (fours - 100 * high_pairs) << 16;
  const std::uint64_t tens = pairs * 103 >> 10 & 0x000F000F000F000F;  // and each quarter by 10
  return (tens | (pairs - 10 * tens) << 8) + 0x3030303030303030;
}

}  // namespace

char* print_float(char* out, float value) {
  constexpr std::size_t room = 24;
  const float size = std::abs(value);
  // Within these the text has no exponent, and the products below are exact in a double.
  if (!(size >= 1e-3F && size < 1e5F)) return std::to_chars(out, out + room, value).ptr;
  std::size_t decimals = 4;  // enough for nine digits, which tell any two floats apart
  for (const double bound : {1e4, 1e3, 1e2, 1e1, 1.0, 1e-1, 1e-2}) decimals += size < bound ? 1 : 0;

  // Every number between the midpoints to the two neighbours reads back as this float.
  const auto bits = std::bit_cast<std::uint32_t>(size);
  const double scale = decimal_scales[decimals];
  const auto midpoint = [&](std::uint32_t neighbour) {
    return static_cast<std::uint32_t>((static_cast<double>(size) + std::bit_cast<float>(neighbour)) / 2 *
                                      scale);
  };
  std::uint32_t below = midpoint(bits - 1);
  std::uint32_t last = midpoint(bits + 1);
  std::size_t dropped = 0;
  for (; dropped < decimals && below / 10 < last / 10; ++dropped, below /= 10, last /= 10) {
  }
  decimals -= dropped;
  constexpr double rounder = 0x1p52;  // adding it rounds to a whole number, halves to even
  const auto nearest = static_cast<std::uint32_t>(size * decimal_scales[decimals] + rounder - rounder);
  const std::uint32_t digits = std::clamp(nearest, below + 1, last);

  constexpr std::size_t width = 16;
  const std::array<std::uint64_t, 4> padded{eight_digits(digits / 100000000),
                                            eight_digits(digits % 100000000)};
  const char* point = reinterpret_cast<const char*>(padded.data()) + width - decimals;
  std::size_t whole = 1;
  for (const float bound : {1e1F, 1e2F, 1e3F, 1e4F}) whole += size >= bound ? 1 : 0;
  *out = '-';
  out += value < 0 ? 1 : 0;
  // Copies of a fixed size are single instructions; what they copy too much is not counted.
  std::memcpy(out, point - whole, 8);
  out[whole] = '.';
  std::memcpy(out + whole + 1, point, width);
  return out + whole + (decimals > 0 ? decimals + 1 : 0);
}

}  // namespace phasor::io
