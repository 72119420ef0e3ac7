#include "phasor/array.hpp"

#include <cfloat>
#include <limits>
#include <numeric>

#include "core/numeric.hpp"
#include "core/visit.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

constexpr std::array<std::string_view, 14> type_names{
    "bool",   "uint8", "int8",    "uint16",  "int16",   "uint32",    "int32",
    "uint64", "int64", "float16", "float32", "float64", "complex64", "complex128"};

template <class To, class From>
To saturate(From value, std::size_t& clipped);

template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<From, Half>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (is_complex_type<To> && !is_complex_type<From>) {
    return To(static_cast<typename To::value_type>(value));
  } else if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
    using Limits = std::numeric_limits<To>;
    return std::in_range<To>(value) ? static_cast<To>(value) : value > 0 ? Limits::max() : Limits::min();
  } else {
    std::size_t clipped = 0;
    return saturate<To>(value, clipped);
  }
}

template <class To, class From>
To saturate(From value, std::size_t& clipped) {
  if constexpr (std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    const double nearest = std::rint(value);
    if (nearest >= static_cast<double>(Limits::min()) && nearest < static_cast<double>(Limits::max()) + 1) {
      return static_cast<To>(nearest);
    }
    ++clipped;
    return nearest > 0 ? Limits::max() : nearest < 0 ? Limits::min() : To{0};
  } else {
    return static_cast<To>(value);
  }
}

void require_stride_for_each_axis(const Shape& shape, const Strides& strides) {
  if (strides.size() == shape.size()) return;
  throw Error(ErrorKind::usage, "an array of " + format_shape(shape) + " needs a stride for each axis, not " +
                                    std::to_string(strides.size()));
}

Strides strides_of(const ArrayView& view) {
  if (view.is_contiguous()) return row_major_strides(view.shape);
  return view.strides;
}

const std::byte* moved_by(const ArrayView& view, std::ptrdiff_t elements) {
  if (view.data == nullptr) return nullptr;
  return static_cast<const std::byte*>(view.data) +
         elements * static_cast<std::ptrdiff_t>(size_of(view.type));
}

/// Converts the rest of a row at a time.
template <class From, class T>
void read_strided(const ArrayView& view, std::size_t offset, std::size_t count, T* out) {
  while (count > 0) {
    const From* from = static_cast<const From*>(view.data);
    for (std::size_t axis = view.shape.size(), rest = offset; axis-- > 0; rest /= view.shape[axis])
      from += static_cast<std::ptrdiff_t>(rest % view.shape[axis]) * view.strides[axis];
    const std::size_t run = std::min(count, view.shape.back() - offset % view.shape.back());
    const std::ptrdiff_t stride = view.strides.back();
    for (std::ptrdiff_t i = 0; std::cmp_less(i, run); ++i) *out++ = convert<T>(from[i * stride]);
    offset += run;
    count -= run;
  }
}

template <class T>
void copy_transposed(const T* from, const Shape& shape, const Strides& strides, std::size_t axis, T*& to) {
  const auto length = static_cast<std::ptrdiff_t>(shape[axis]);
  const std::ptrdiff_t stride = strides[axis];
  if (axis + 2 < shape.size()) {
    for (std::ptrdiff_t i = 0; i < length; ++i)
      copy_transposed(from + i * stride, shape, strides, axis + 1, to);
    return;
  }
  // Tiles keep both the rows that are read and those that are written in the cache.
  constexpr std::ptrdiff_t tile = 64;
  const auto width = static_cast<std::ptrdiff_t>(shape[axis + 1]);
  const std::ptrdiff_t step = strides[axis + 1];
  T* const plane = to;
  for (std::ptrdiff_t top = 0; top < length; top += tile) {
    for (std::ptrdiff_t left = 0; left < width; left += tile) {
      const std::ptrdiff_t right = std::min(width, left + tile);
      for (std::ptrdiff_t y = top; y < std::min(length, top + tile); ++y) {
        for (std::ptrdiff_t x = left; x < right; ++x) plane[y * width + x] = from[y * stride + x * step];
      }
    }
  }
  to += length * width;
}

}  // namespace

std::string_view name_of(ElementType type) { return type_names[static_cast<std::size_t>(type)]; }

std::optional<ElementType> element_type_named(std::string_view name) {
  const auto* found = std::ranges::find(type_names, name);
  if (found == type_names.end()) return std::nullopt;
  return static_cast<ElementType>(found - type_names.begin());
}

std::size_t size_of(ElementType type) {
  return visit_type(type, [](auto value) { return sizeof value; });
}

std::size_t checked_size(const Shape& shape, std::size_t element_size) {
  std::size_t size = element_size;
  for (const std::size_t length : shape) {
    if (__builtin_mul_overflow(size, length, &size) || size > std::numeric_limits<std::size_t>::max() / 4) {
      throw Error(ErrorKind::too_large, "a shape of " + format_shape(shape) +
                                            " needs more memory than any machine has; check the size");
    }
  }
  return size;
}

std::string format_shape(const Shape& shape) {
  std::vector<std::string> lengths;
  for (const std::size_t length : shape) lengths.push_back(std::to_string(length));
  return shape.empty() ? "1" : joined(lengths, "x");
}

std::string format_position(const Shape& shape, std::size_t offset) {
  std::vector<std::string> indices(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const std::size_t length = std::max<std::size_t>(shape[axis], 1);
    indices[axis] = std::to_string(offset % length);
    offset /= length;
  }
  return '[' + joined(indices, ", ") + ']';
}

Strides row_major_strides(const Shape& shape) {
  checked_size(shape);
  Strides strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = static_cast<std::ptrdiff_t>(static_cast<std::size_t>(strides[axis]) * shape[axis]);
  return strides;
}

Extent extent_of(const Shape& shape, const Strides& strides) {
  if (!strides.empty()) require_stride_for_each_axis(shape, strides);
  const std::size_t size = checked_size(shape);
  if (strides.empty() || size == 0) return {size, 0};
  Extent extent{1, 0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto stride = static_cast<std::size_t>(strides[axis]);
    const std::size_t reach = checked_size({shape[axis] - 1, strides[axis] < 0 ? -stride : stride});
    extent.size = checked_size({extent.size + reach});
    if (strides[axis] < 0) extent.origin += reach;
  }
  return extent;
}

bool ArrayView::is_contiguous() const {
  if (strides.empty()) return true;
  require_stride_for_each_axis(shape, strides);
  if (checked_size(shape) == 0) return true;
  for (std::size_t axis = shape.size(), expected = 1; axis-- > 0; expected *= shape[axis]) {
    if (shape[axis] > 1 && std::cmp_not_equal(strides[axis], expected)) return false;
  }
  return true;
}

const std::byte* ArrayView::bytes() const {
  if (!is_contiguous())
    throw Error(ErrorKind::usage,
                "this call needs an array with no gaps; pass the view through contiguous()");
  return static_cast<const std::byte*>(data);
}

template <class T>
void ArrayView::read(std::size_t offset, std::size_t count, T* out) const {
  if (data == nullptr && count > 0) require_samples(*this);
  visit_type(type, [&]<class From>(From) {
    if constexpr (is_complex_type<From> && !is_complex_type<T>) {
      throw Error(ErrorKind::input, codes::complex_values,
                  "holds complex numbers where real ones are needed");
    } else if (!is_contiguous()) {
      read_strided<From>(*this, offset, count, out);
    } else {
      const From* __restrict from = static_cast<const From*>(data) + offset;
      for (std::size_t i = 0; i < count; ++i) out[i] = convert<T>(from[i]);
    }
  });
}

template void ArrayView::read(std::size_t, std::size_t, std::uint8_t*) const;
template void ArrayView::read(std::size_t, std::size_t, std::int8_t*) const;
template void ArrayView::read(std::size_t, std::size_t, std::uint16_t*) const;
template void ArrayView::read(std::size_t, std::size_t, std::int16_t*) const;
template void ArrayView::read(std::size_t, std::size_t, std::uint32_t*) const;
template void ArrayView::read(std::size_t, std::size_t, std::int32_t*) const;
template void ArrayView::read(std::size_t, std::size_t, std::uint64_t*) const;
template void ArrayView::read(std::size_t, std::size_t, std::int64_t*) const;
template void ArrayView::read(std::size_t, std::size_t, float*) const;
template void ArrayView::read(std::size_t, std::size_t, double*) const;
template void ArrayView::read(std::size_t, std::size_t, long double*) const;
template void ArrayView::read(std::size_t, std::size_t, std::complex<float>*) const;
template void ArrayView::read(std::size_t, std::size_t, std::complex<double>*) const;

void require_samples(const ArrayView& values) {
  if (values.size() == 0)
    throw Error(ErrorKind::input, "holds no samples; give an input or a selection that has some");
}

ArrayView first_plane(const ArrayView& values) {
  const Shape& shape = values.shape;
  const bool has_rows = shape.size() > 1;
  ArrayView plane{
      values.data, values.type, {has_rows ? shape[shape.size() - 2] : 1, shape.empty() ? 1 : shape.back()}};
  if (!values.is_contiguous())
    plane.strides = {has_rows ? values.strides[shape.size() - 2] : 0, values.strides.back()};
  return plane;
}

ArrayView entry_of(const ArrayView& values, std::size_t index) {
  if (values.shape.empty() || index >= values.shape[0]) {
    throw Error(ErrorKind::usage,
                "an array of " + format_shape(values.shape) + " has no entry " + std::to_string(index));
  }
  ArrayView entry{nullptr, values.type, {values.shape.begin() + 1, values.shape.end()}};
  auto stride = static_cast<std::ptrdiff_t>(values.size() / values.shape[0]);
  if (!values.is_contiguous()) {
    stride = values.strides.front();
    entry.strides.assign(values.strides.begin() + 1, values.strides.end());
  }
  entry.data = moved_by(values, static_cast<std::ptrdiff_t>(index) * stride);
  return entry;
}

ArrayView slice_of(const ArrayView& values, std::size_t axis, std::size_t begin, std::size_t end,
                   std::size_t step) {
  if (axis >= values.shape.size() || begin > end || end > values.shape[axis] || step == 0) {
    throw Error(ErrorKind::usage, "an array of " + format_shape(values.shape) + " has no slice from " +
                                      std::to_string(begin) + " to " + std::to_string(end) + " in steps of " +
                                      std::to_string(step) + " along axis " + std::to_string(axis));
  }
  ArrayView slice{values.data, values.type, values.shape, strides_of(values)};
  slice.shape[axis] = begin == end ? 0 : 1 + (end - begin - 1) / step;
  if (begin < end) slice.data = moved_by(values, static_cast<std::ptrdiff_t>(begin) * slice.strides[axis]);
  if (slice.shape[axis] > 1) slice.strides[axis] *= static_cast<std::ptrdiff_t>(step);
  return slice;
}

ArrayView contiguous(const ArrayView& values, AnyArray& storage) {
  if (values.is_contiguous()) return {values.data, values.type, values.shape};
  std::vector<std::size_t> order(values.shape.size());
  std::iota(order.begin(), order.end(), 0);
  storage = transposed(values, order);
  return storage;
}

AnyArray transposed(const ArrayView& input, const std::vector<std::size_t>& order) {
  std::vector<std::size_t> axes(input.shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (!std::ranges::is_permutation(order, axes))
    throw Error(ErrorKind::usage, "the order must name each axis of " + format_shape(input.shape) + " once");
  if (checked_size(input.shape) > 0) require_samples(input);
  const Strides input_strides = strides_of(input);
  Shape shape;
  Strides strides;
  for (const std::size_t axis : order) {
    shape.push_back(input.shape[axis]);
    strides.push_back(input_strides[axis]);
  }
  AnyArray output(input.type, shape);
  while (shape.size() < 2) {
    shape.push_back(1);
    strides.push_back(0);
  }
  visit_size(input.type, [&]<class T>(T) {
    T* to = reinterpret_cast<T*>(output.bytes());
    if (output.size() > 0) copy_transposed(static_cast<const T*>(input.data), shape, strides, 0, to);
  });
  return output;
}

Converted converted(const ArrayView& input, ElementType type, double scale) {
  if (checked_size(input.shape) > 0) require_samples(input);
  Converted result{AnyArray(type, input.shape)};
  visit_type(type, [&]<class To>(To) {
    if constexpr (std::is_same_v<To, Half>) {
      throw Error(ErrorKind::usage, "float16 can be read but not computed; use float32");
    } else {
      std::array<std::conditional_t<is_complex_type<To>, std::complex<double>, double>, 512> block{};
      To* out = reinterpret_cast<To*>(result.values.bytes());
      for (std::size_t start = 0, size = input.size(); start < size; start += block.size()) {
        const std::size_t count = std::min(block.size(), size - start);
        input.read(start, count, block.data());
        for (std::size_t i = 0; i < count; ++i)
          out[start + i] = saturate<To>(block[i] * scale, result.clipped);
      }
    }
  });
  return result;
}

void require_finite(const ArrayView& values) {
  if (is_integer(values.type)) return;
  if (values.type == ElementType::float16) return require_finite(Array<float>(values));
  if (AnyArray copy; !values.is_contiguous()) return require_finite(contiguous(values, copy));
  const std::size_t parts = is_complex(values.type) ? 2 : 1;
  const std::size_t count = values.size() * parts;
  const std::size_t found = fits_float32(values.type)
                                ? find_beyond(static_cast<const float*>(values.data), count, FLT_MAX)
                                : find_beyond(static_cast<const double*>(values.data), count, DBL_MAX);
  if (found == count) return;
  std::complex<double> value;
  values.read(found / parts, 1, &value);
  const bool nan = std::isnan(value.real()) || std::isnan(value.imag());
  throw Error(ErrorKind::input, std::string(nan ? "NaN" : "infinity") + " at " +
                                    format_position(values.shape, found / parts) +
                                    "; replace it with a finite value");
}

}  // namespace phasor
