#pragma once

#include "phasor/array.hpp"

namespace phasor {

/// The type of each part of a complex type; a real type is its own.
constexpr ElementType part_type(ElementType type) {
  return type == ElementType::complex64    ? ElementType::float32
         : type == ElementType::complex128 ? ElementType::float64
                                           : type;
}

/// Complex values as real pairs, on a further last axis. Real values stay as they are.
inline ArrayView as_parts(ArrayView values) {
  if (is_complex(values.type)) {
    values.shape.push_back(2);
    for (std::ptrdiff_t& stride : values.strides) stride *= 2;
    if (!values.strides.empty()) values.strides.push_back(1);
  }
  values.type = part_type(values.type);
  return values;
}

/// The inverse of as_parts, for pairs of any type.
inline AnyArray complex_from_pairs(const ArrayView& pairs) {
  const ElementType type = fits_float32(pairs.type) ? ElementType::complex64 : ElementType::complex128;
  AnyArray numbers(type, {pairs.shape.begin(), pairs.shape.end() - 1});
  type == ElementType::complex64 ? pairs.read(0, pairs.size(), reinterpret_cast<float*>(numbers.bytes()))
                                 : pairs.read(0, pairs.size(), reinterpret_cast<double*>(numbers.bytes()));
  return numbers;
}

}  // namespace phasor
