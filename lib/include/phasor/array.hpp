#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "phasor/bindings.hpp"
#include "phasor/element_type.hpp"
#include "phasor/error.hpp"
#include "phasor/memory.hpp"

namespace phasor {

using Shape = std::vector<std::size_t>;
/// For each axis, the distance in elements from one index to the next. It may be negative.
using Strides = std::vector<std::ptrdiff_t>;

/// The product of the axes and `element_size`. Throws ErrorKind::too_large where it would overflow.
std::size_t checked_size(const Shape& shape, std::size_t element_size = 1);
/// "480x640".
std::string format_shape(const Shape& shape);
/// The index along each axis of a row-major offset: "[2, 17]".
std::string format_position(const Shape& shape, std::size_t offset);

/// The strides of a row-major array with no gaps.
Strides row_major_strides(const Shape& shape);

/// The memory that a strided array covers, in elements, and where in it the element at index 0 lies.
struct Extent {
  std::size_t size = 0;
  std::size_t origin = 0;
};
/// Empty strides are row-major. Throws ErrorKind::usage unless there is a stride for each axis.
Extent extent_of(const Shape& shape, const Strides& strides);

/// Values that somebody else owns. Operations take this, so they accept any element type. Offsets count the
/// elements in row-major order, whatever the strides.
struct ArrayView {
  /// The element at index 0 of every axis.
  const void* data = nullptr;
  ElementType type = ElementType::float32;
  Shape shape;
  /// For padded rows and slices. Empty means row-major with no gaps.
  Strides strides = {};

  /// A view of a span, a vector or any other contiguous range, as one row.
  template <class Range>
  static ArrayView of(const Range& values) {
    return of(values, {std::size(values)});
  }
  /// The same with a shape. The range starts at the array's lowest address. Throws ErrorKind::usage if it is
  /// too short.
  template <class Range>
  static ArrayView of(const Range& values, Shape shape, Strides strides = {}) {
    using T = std::remove_cvref_t<decltype(*std::data(values))>;
    const Extent extent = extent_of(shape, strides);
    if (extent.size > std::size(values))
      throw Error(ErrorKind::usage, "the span is too short for an array of " + format_shape(shape));
    return {std::data(values) + extent.origin, element_type_of<T>(), std::move(shape), std::move(strides)};
  }

  bool is_contiguous() const;

  /// A view with no data has no elements, whatever its shape.
  std::size_t size() const { return data != nullptr ? checked_size(shape) : 0; }

  /// Converts `count` elements from `offset` on. T is an element type or long double. Integers are rounded
  /// to nearest, and clipped. Reading complex values as real ones throws ErrorKind::input.
  template <class T>
  void read(std::size_t offset, std::size_t count, T* out) const;

  /// The elements, if they are of type T and contiguous; otherwise null.
  template <class T>
  const T* as() const {
    return type == element_type_of<T>() && is_contiguous() ? static_cast<const T*>(data) : nullptr;
  }
  /// The elements in row-major order. Throws ErrorKind::usage unless they are contiguous.
  const std::byte* bytes() const;
};
template <>
inline constexpr auto bound_fields<ArrayView> =
    std::tuple{&ArrayView::data, &ArrayView::type, &ArrayView::shape};

/// An owning row-major array. Elements start uninitialised.
template <class T>
class Array {
 public:
  Array() = default;
  explicit Array(Shape shape) : shape_(std::move(shape)), storage_(checked_size(shape_, sizeof(T))) {}
  Array(Shape shape, T value) : Array(std::move(shape)) { std::fill(begin(), end(), value); }
  /// A converted copy.
  explicit Array(const ArrayView& view) : Array(view.shape) { view.read(0, size(), data()); }

  const Shape& shape() const { return shape_; }
  std::size_t size() const { return storage_.size() / sizeof(T); }
  T* data() { return reinterpret_cast<T*>(storage_.data()); }
  const T* data() const { return reinterpret_cast<const T*>(storage_.data()); }
  T& operator[](std::size_t offset) { return data()[offset]; }
  const T& operator[](std::size_t offset) const { return data()[offset]; }
  T* begin() { return data(); }
  T* end() { return data() + size(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }
  /// The start of a run along the last axis, counting through all the other axes.
  T* row(std::size_t index) { return data() + index * shape_.back(); }
  const T* row(std::size_t index) const { return data() + index * shape_.back(); }

  /// Gives the array another shape, keeping as many leading elements as both shapes have.
  void resize(Shape shape) {
    storage_.resize(checked_size(shape, sizeof(T)));
    shape_ = std::move(shape);
  }

  operator ArrayView() const { return {data(), element_type_of<T>(), shape_}; }

 private:
  friend class AnyArray;
  Shape shape_{0};
  Buffer storage_;
};

/// An owning array whose element type is known only at run time, as files give it.
class AnyArray {
 public:
  AnyArray() = default;
  AnyArray(ElementType type, Shape shape)
      : type_(type), shape_(std::move(shape)), storage_(checked_size(shape_, size_of(type))) {}
  /// Adopts `storage`, cut to the size of the shape.
  AnyArray(ElementType type, Shape shape, Buffer storage) : type_(type), storage_(std::move(storage)) {
    resize(std::move(shape));
  }
  template <class T>
  AnyArray(Array<T>&& array)
      : type_(element_type_of<T>()), shape_(std::move(array.shape_)), storage_(std::move(array.storage_)) {}

  ElementType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  std::size_t size() const { return storage_.size() / size_of(type_); }
  std::size_t byte_size() const { return storage_.size(); }
  std::byte* bytes() { return storage_.data(); }
  const std::byte* bytes() const { return storage_.data(); }

  /// As Array::resize.
  void resize(Shape shape) {
    storage_.resize(checked_size(shape, size_of(type_)));
    shape_ = std::move(shape);
  }

  ArrayView view() const { return {bytes(), type_, shape_}; }
  operator ArrayView() const { return view(); }

  /// The values as T, without a copy when they already are.
  template <class T>
  Array<T> take() && {
    AnyArray source = std::move(*this);
    if (source.type_ != element_type_of<T>()) return Array<T>(source.view());
    Array<T> array;
    array.shape_ = std::move(source.shape_);
    array.storage_ = std::move(source.storage_);
    return array;
  }

 private:
  ElementType type_ = ElementType::float32;
  Shape shape_{0};
  Buffer storage_;
};

/// Throws ErrorKind::input if there is no element.
void require_samples(const ArrayView& values);

/// The last two axes at the first index of all the others. A 1-D array is one row.
ArrayView first_plane(const ArrayView& values);
/// The entry `index` of the first axis: a channel, or a page.
ArrayView entry_of(const ArrayView& values, std::size_t index);

/// The indices from `begin` up to `end` of one axis, `step` apart, without a copy.
ArrayView slice_of(const ArrayView& values, std::size_t axis, std::size_t begin, std::size_t end,
                   std::size_t step = 1);
/// The view itself if it is contiguous, and otherwise a row-major copy, which `storage` then holds.
ArrayView contiguous(const ArrayView& values, AnyArray& storage);

/// A copy in which axis i is axis `order[i]` of the input.
AnyArray transposed(const ArrayView& input, const std::vector<std::size_t>& order);

struct Converted {
  AnyArray values;
  std::size_t clipped = 0;
};

/// `input * scale` as another type, other than float16. Integers are rounded to nearest, and clipped.
Converted converted(const ArrayView& input, ElementType type, double scale = 1);

/// Throws ErrorKind::input, with the position, at the first NaN or infinity.
void require_finite(const ArrayView& values);

}  // namespace phasor

namespace phasor::codes {
/// Real numbers were needed.
inline constexpr Code complex_values{"complex_values"};
}  // namespace phasor::codes
