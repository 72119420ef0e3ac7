#pragma once

#include <cstdint>
#include <string>

namespace phasor {

/// Two lower-case digits.
inline std::string in_hex(std::uint8_t byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  return {digits[byte >> 4], digits[byte & 15]};
}

}  // namespace phasor
