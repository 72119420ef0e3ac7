#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "phasor/element_type.hpp"

namespace phasor {

/// IEEE binary16, which is only ever read.
struct Half {
  std::uint16_t bits;

  explicit operator float() const {
    const std::uint32_t sign = static_cast<std::uint32_t>(bits & 0x8000U) << 16;
    const std::uint32_t rest = static_cast<std::uint32_t>(bits & 0x7FFFU) << 13;
    if ((bits & 0x7C00U) == 0x7C00U) return std::bit_cast<float>(sign | rest | 0x7F800000U);
    return std::bit_cast<float>(sign | rest) * 0x1p112F;
  }
};

/// Calls `visitor` with a value of the C++ type that stores `type`.
template <class Visitor>
decltype(auto) visit_type(ElementType type, Visitor&& visitor) {
  switch (type) {
    case ElementType::boolean:
    case ElementType::uint8:
      return visitor(std::uint8_t{});
    case ElementType::int8:
      return visitor(std::int8_t{});
    case ElementType::uint16:
      return visitor(std::uint16_t{});
    case ElementType::int16:
      return visitor(std::int16_t{});
    case ElementType::uint32:
      return visitor(std::uint32_t{});
    case ElementType::int32:
      return visitor(std::int32_t{});
    case ElementType::uint64:
      return visitor(std::uint64_t{});
    case ElementType::int64:
      return visitor(std::int64_t{});
    case ElementType::float16:
      return visitor(Half{});
    case ElementType::float32:
      return visitor(float{});
    case ElementType::float64:
      return visitor(double{});
    case ElementType::complex64:
      return visitor(std::complex<float>{});
    case ElementType::complex128:
      return visitor(std::complex<double>{});
  }
  throw std::logic_error("unknown element type");
}

/// For code that only moves elements: calls `visitor` with a trivial value of the type's size.
template <class Visitor>
decltype(auto) visit_size(ElementType type, Visitor&& visitor) {
  switch (size_of(type)) {
    case 1:
      return visitor(std::uint8_t{});
    case 2:
      return visitor(std::uint16_t{});
    case 4:
      return visitor(std::array<std::byte, 4>{});
    case 8:
      return visitor(std::array<std::byte, 8>{});
    default:
      return visitor(std::array<std::byte, 16>{});
  }
}

template <class T>
inline constexpr bool is_complex_type = false;
template <class T>
inline constexpr bool is_complex_type<std::complex<T>> = true;

}  // namespace phasor
