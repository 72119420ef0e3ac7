#include "io/float_text.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "dsp/wide_vectors.hpp"

namespace phasor::io {
namespace {

/// Between these the text has no exponent, and the products below are exact in a double. The bits of positive
/// floats are in order, and loops that compare integers vectorise.
constexpr auto least_plain = std::bit_cast<std::int32_t>(1e-3F);
constexpr auto end_of_plain = std::bit_cast<std::int32_t>(1e5F);
/// The float nearest to a hundredth is below it.
constexpr std::array decade_starts{std::bit_cast<std::int32_t>(1e-2F) + 1, std::bit_cast<std::int32_t>(1e-1F),
                                   std::bit_cast<std::int32_t>(1.0F),      std::bit_cast<std::int32_t>(1e1F),
                                   std::bit_cast<std::int32_t>(1e2F),      std::bit_cast<std::int32_t>(1e3F),
                                   std::bit_cast<std::int32_t>(1e4F)};

std::int32_t size_bits(float value) { return std::bit_cast<std::int32_t>(value) & INT32_MAX; }

/// Of the whole numbers that are `scale` times something that reads back as this float, the nearest with the
/// most zeros at its end. `thousandth` is that of the scale.
std::int32_t roundest_digits(std::int32_t bits, double thousandth) {
  const double size = std::bit_cast<float>(bits);
  const auto midpoint = [&](std::int32_t neighbour) {
    return static_cast<std::int32_t>((size + std::bit_cast<float>(neighbour)) * (500 * thousandth));
  };
  const std::int32_t below = midpoint(bits - 1);
  const std::int32_t last = midpoint(bits + 1);
  // They are less than a thousand apart, so a number with three zeros is the only one.
  std::int32_t digits = 0;
#pragma GCC unroll 4
  for (const std::int32_t unit : {1, 10, 100, 1000}) {
    constexpr double rounder = 0x1p52;  // adding it rounds to a whole number, halves to even
    const std::int32_t nearest =
        unit * static_cast<std::int32_t>(size * (1000.0 / unit * thousandth) + rounder - rounder);
    digits = nearest > below && nearest <= last ? nearest : digits;
  }
  return digits;
}

/// A digit in each byte, the first in the lowest.
std::uint32_t four_digits(std::uint32_t number) {
  const std::uint32_t high_pair = number * 10486 >> 20;  // divides by 100
  const std::uint32_t pairs = high_pair | (number - 100 * high_pair) << 16;
  const std::uint32_t tens = pairs * 103 >> 10 & 0x000F000F;  // and each half by 10
  return tens | (pairs - 10 * tens) << 8;
}

}  // namespace

void FloatTexts::prepare(const float* values, std::size_t stride, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) values_[i] = values[i * stride];
  with_wide_vectors([this, count] {
    for (std::size_t i = 0; i < count; ++i) {
      const std::int32_t bits = std::clamp(size_bits(values_[i]), least_plain, end_of_plain);
      std::int32_t decimals = 11;  // enough for nine digits, which tell any two floats apart
      std::int32_t thousandth = 100'000'000;
      std::int32_t smaller = thousandth;
#pragma GCC unroll 7
      for (const std::int32_t start : decade_starts) {
        smaller /= 10;
        decimals -= bits >= start ? 1 : 0;
        thousandth = bits >= start ? smaller : thousandth;
      }
      decimals_[i] = decimals;
      const std::uint32_t digits = roundest_digits(bits, thousandth);
      digits_[0][i] = four_digits(digits / 100'000'000);
      digits_[1][i] = four_digits(digits / 10'000 % 10'000);
      digits_[2][i] = four_digits(digits % 10'000);
    }
  });
}

char* FloatTexts::print(std::size_t index, char* out) const {
  const float value = values_[index];
  if (size_bits(value) < least_plain || size_bits(value) >= end_of_plain)
    return std::to_chars(out, out + room, value).ptr;
  const std::size_t decimals = decimals_[index];
  const std::size_t whole = 9 - std::min<std::size_t>(decimals, 8);
  // Sixteen digits stay in registers, since a load across two recent stores would stall.
  __extension__ using Sixteen = unsigned __int128;
  constexpr std::uint64_t zero_digits = 0x3030303030303030;
  const std::uint64_t front = std::uint64_t{digits_[0][index]} << 32;
  const std::uint64_t back = digits_[1][index] | std::uint64_t{digits_[2][index]} << 32;
  const std::size_t zeros = (back != 0 ? std::countl_zero(back) : 64 + std::countl_zero(front)) / 8;
  const Sixteen text =
      (Sixteen{back + zero_digits} << 64 | (front + zero_digits)) >> 8 * (16 - decimals - whole);
  const Sixteen fraction = text >> 8 * whole;
  *out = '-';
  out += value < 0 ? 1 : 0;
  // Copies of a fixed size are single instructions; what they copy too much is not counted.
  std::memcpy(out, &text, 8);
  out[whole] = '.';
  std::memcpy(out + whole + 1, &fraction, sizeof fraction);
  return out + whole + (decimals > zeros ? decimals - zeros + 1 : 0);
}

}  // namespace phasor::io
