#pragma once

#include "backends/backend.hpp"
#include "phasor/engine.hpp"

namespace phasor {

/// The last two axes as planes; a 1-D array is one row. An empty array throws ErrorKind::input.
Planes planes_of(const Shape& shape);

/// FftLayout::axes, with all of them in place of none. One that is missing or repeated throws
/// ErrorKind::usage.
std::vector<std::size_t> transformed_axes(const Shape& shape, std::vector<std::size_t> axes);

/// The array's rows as T. The view's data must outlive the result.
template <class T>
RowSource<T> rows_of(const ArrayView& array) {
  const std::size_t width = planes_of(array.shape).width;
  if (const T* data = array.as<T>()) return {data, width};
  return {nullptr, 0, [array, width](std::size_t row, T* out) { array.read(row * width, width, out); }};
}

/// Throws ErrorKind::input unless the array holds finite real numbers, which float32 can hold with `headroom`
/// times room to grow.
void require_float_range(const ArrayView& array, double headroom = 1);

/// One plane of an array.
ArrayView plane_of(const ArrayView& array, std::size_t index);

}  // namespace phasor
