#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace phasor {

using Complex = std::complex<float>;

enum class ElementType {
  boolean,
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  float16,
  float32,
  float64,
  complex64,
  complex128,
};

/// NumPy's name for the type.
std::string_view name_of(ElementType type);
std::optional<ElementType> element_type_named(std::string_view name);
std::size_t size_of(ElementType type);

constexpr bool is_integer(ElementType type) { return type <= ElementType::int64; }
constexpr bool is_complex(ElementType type) { return type >= ElementType::complex64; }
/// Whether float32 holds every value of the type exactly.
constexpr bool fits_float32(ElementType type) {
  return type <= ElementType::int16 || type == ElementType::float16 || type == ElementType::float32 ||
         type == ElementType::complex64;
}

template <class T>
constexpr ElementType element_type_of() {
  if constexpr (std::is_same_v<T, std::uint8_t>)
    return ElementType::uint8;
  else if constexpr (std::is_same_v<T, std::int8_t>)
    return ElementType::int8;
  else if constexpr (std::is_same_v<T, std::uint16_t>)
    return ElementType::uint16;
  else if constexpr (std::is_same_v<T, std::int16_t>)
    return ElementType::int16;
  else if constexpr (std::is_same_v<T, std::uint32_t>)
    return ElementType::uint32;
  else if constexpr (std::is_same_v<T, std::int32_t>)
    return ElementType::int32;
  else if constexpr (std::is_same_v<T, std::uint64_t>)
    return ElementType::uint64;
  else if constexpr (std::is_same_v<T, std::int64_t>)
    return ElementType::int64;
  else if constexpr (std::is_same_v<T, float>)
    return ElementType::float32;
  else if constexpr (std::is_same_v<T, double>)
    return ElementType::float64;
  else if constexpr (std::is_same_v<T, std::complex<float>>)
    return ElementType::complex64;
  else {
    static_assert(std::is_same_v<T, std::complex<double>>, "not an element type");
    return ElementType::complex128;
  }
}

}  // namespace phasor
