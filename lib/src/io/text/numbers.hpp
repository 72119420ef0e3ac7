#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "phasor/detail/from_chars.hpp"

/// Numbers as programs, instruments and spreadsheets write them.
namespace phasor::io {

/// All those that a double holds exactly.
inline constexpr std::array powers_of_ten{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                          1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                          1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/// As C spells it.
std::optional<double> parse_plain_number(std::string_view text);
/// Accepts a sign, an exponent, and digits grouped in threes.
std::optional<double> parse_number(std::string_view cell, char decimal_mark);

/// With either decimal mark.
bool is_number(std::string_view cell);
/// "NA", "#N/A" and their like.
bool marks_missing_value(std::string_view cell);
/// "1,234" and "1.234", whose mark could as well group thousands.
bool has_ambiguous_mark(std::string_view cell);
/// Hexadecimal digits, perhaps after 0x.
bool is_hex_word(std::string_view word);

/// Reads an everyday decimal number, correctly rounded, and returns its end; or null, to leave the text to
/// parse_number. The text ends with a line end, so no bound is checked.
///
/// Up to 2^53 and 10^22, digits and a power of ten are exact doubles, so one division or product rounds
/// correctly (Clinger, "How to read floating point numbers accurately", 1990). That path is here, and not
/// left to std::from_chars, because inlined it takes under half the time and knows the decimal comma.
inline const char* quick_number(const char* text, char decimal_mark, double& value) {
  const bool negative = *text == '-';
  text += static_cast<int>(negative) | static_cast<int>(*text == '+');
  const char* const start = text;
  std::uint64_t digits = 0;
  const auto take = [&text](std::uint64_t& sum) {
    const char* const first = text;
    for (unsigned digit = 0; (digit = static_cast<unsigned char>(*text) - unsigned{'0'}) < 10; ++text)
      sum = sum * 10 + digit;
    return text - first;
  };
  std::ptrdiff_t count = take(digits);
  std::ptrdiff_t exponent = 0;
  if (*text == decimal_mark) {
    ++text;
    exponent = -take(digits);
    count -= exponent;
  }
  if (count == 0) return nullptr;
  if ((*text | 0x20) == 'e') {
    const bool down = *++text == '-';
    text += static_cast<int>(down) | static_cast<int>(*text == '+');
    std::uint64_t power = 0;
    if (const std::ptrdiff_t length = take(power); length == 0 || length > 4) return nullptr;
    exponent += (down ? -1 : 1) * static_cast<std::ptrdiff_t>(power);
  }
  constexpr auto largest_power = static_cast<std::ptrdiff_t>(powers_of_ten.size() - 1);
  double size = 0;
  if (count <= 19 && digits <= std::uint64_t{1} << 53 && exponent >= -largest_power &&
      exponent <= largest_power) {
    size = static_cast<double>(static_cast<std::int64_t>(digits));
    size = exponent < 0 ? size / powers_of_ten[-exponent] : size * powers_of_ten[exponent];
  } else if (const auto [end, error] = portable::from_chars(start, text, size);
             end != text || error != std::errc{}) {
    return nullptr;
  }
  // Signs come at random, and a branch on them would be mispredicted.
  value =
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | static_cast<std::uint64_t>(negative) << 63);
  return text;
}

}  // namespace phasor::io
