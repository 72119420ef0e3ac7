#include "ops/compare/repair.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/complex_parts.hpp"
#include "core/numeric.hpp"
#include "core/visit.hpp"
#include "ops/compare/comparing.hpp"

namespace phasor {
namespace {

auto part_reader(ElementType type) {
  return visit_type(part_type(type), []<class T>(T) {
    return +[](const void* data, std::size_t index) -> double {
      if constexpr (is_complex_type<T>) {
        return 0;
      } else {
        using Plain = std::conditional_t<std::is_same_v<T, Half>, float, T>;
        return static_cast<double>(static_cast<Plain>(static_cast<const T*>(data)[index]));
      }
    };
  });
}

/// `length` is a power of two.
std::size_t with_bits_reversed(std::size_t index, std::size_t length) {
  std::size_t reversed = 0;
  for (std::size_t bit = 1; bit < length; bit *= 2) reversed = 2 * reversed + ((index & bit) != 0 ? 1 : 0);
  return reversed;
}

}  // namespace

std::vector<Fault> Repair::faults() const {
  // In the order of Fault.
  const std::array present{scales || negates,
                           parts.conjugates || parts.conjugates_first,
                           parts.swaps,
                           order != StorageOrder::same,
                           shift != nullptr,
                           unwraps,
                           swaps_bytes,
                           offsets,
                           bit_reversal != BitReversal::none,
                           unsaturates};
  std::vector<Fault> found;
  for (std::size_t i = 0; i < present.size(); ++i) {
    if (present[i]) found.push_back(static_cast<Fault>(i));
  }
  return found;
}

RepairedArray::RepairedArray(const ArrayView& a, const ArrayView& b, const Storage& storage, double scale)
    : a_(a),
      b_(b),
      shape_(squeezed(b.shape)),
      size_(b.size()),
      storage_(storage),
      scale_(scale),
      read_a_(part_reader(a.type)),
      read_b_(part_reader(b.type)) {}

RepairedArray::Value RepairedArray::reference(std::size_t offset) const {
  return is_complex(b_.type) ? Value(read_b_(b_.data, 2 * offset), read_b_(b_.data, 2 * offset + 1))
                             : read_b_(b_.data, offset);
}

std::optional<std::size_t> RepairedArray::shifted(const Displacement& shift, std::size_t offset) const {
  std::size_t moved = 0;
  std::size_t stride = 1;
  for (std::size_t axis = shift.by.size(); axis-- > 0;) {
    const std::size_t length = shift.by.size() == 1 ? size_ : shape_[axis];
    const std::ptrdiff_t index = static_cast<std::ptrdiff_t>(offset / stride % length) + shift.by[axis];
    if (!shift.is_circular && (index < 0 || index >= static_cast<std::ptrdiff_t>(length)))
      return std::nullopt;
    moved += wrapped(index, length) * stride;
    stride *= length;
  }
  return moved;
}

std::size_t RepairedArray::bit_reversed(BitReversal reversal, std::size_t offset) const {
  if (reversal == BitReversal::none) return offset;
  if (reversal == BitReversal::flat) return with_bits_reversed(offset, size_);
  const std::size_t width = shape_.back();
  const std::size_t height = shape_[shape_.size() - 2];
  const std::size_t column = offset % width;
  const std::size_t row = offset / width % height;
  return offset - offset % (height * width) +
         (reversal == BitReversal::columns ? row : with_bits_reversed(row, height)) * width +
         (reversal == BitReversal::rows ? column : with_bits_reversed(column, width));
}

std::size_t RepairedArray::stored_at(StorageOrder order, std::size_t offset) const {
  if (order == StorageOrder::same || order == StorageOrder::parts_apart) return offset;
  if (order == StorageOrder::reversed) {
    std::size_t stored = 0;
    for (std::size_t axis = shape_.size(); axis-- > 0; offset /= shape_[axis])
      stored = stored * shape_[axis] + offset % shape_[axis];
    return stored;
  }
  std::size_t height = shape_[shape_.size() - 2];
  std::size_t width = shape_.back();
  if (order == StorageOrder::last_two_swapped_back) std::swap(height, width);
  const std::size_t within = offset % (height * width);
  return offset - within + within % width * height + within / width;
}

double RepairedArray::part(std::size_t index, bool swaps_bytes) const {
  if (!swaps_bytes) return read_a_(a_.data, index) * scale_;
  return visit_type(storage_.type, [&]<class T>(T stored) {
    if (part_type(a_.type) == storage_.type) {
      // Swapped floats can be signalling NaNs, which a conversion would change.
      std::memcpy(static_cast<void*>(&stored), static_cast<const T*>(a_.data) + index, sizeof stored);
    } else if constexpr (std::is_arithmetic_v<T>) {
      const double value = read_a_(a_.data, index) * storage_.full_scale;
      ArrayView{&value, ElementType::float64, {}}.read(0, 1, &stored);
    }
    auto* bytes = reinterpret_cast<std::byte*>(&stored);
    std::reverse(bytes, bytes + sizeof stored);
    return part_reader(storage_.type)(&stored, 0) / storage_.full_scale * scale_;
  });
}

std::optional<RepairedArray::Value> RepairedArray::at(const Repair& repair, std::size_t offset) const {
  const std::optional<std::size_t> moved = repair.shift != nullptr ? shifted(*repair.shift, offset) : offset;
  if (!moved) return std::nullopt;
  const std::size_t index = stored_at(repair.order, bit_reversed(repair.bit_reversal, *moved));
  if (!is_complex(a_.type)) return part(index, repair.swaps_bytes) * (repair.negates ? -1 : 1);
  const bool apart = repair.order == StorageOrder::parts_apart;
  Value value(part(apart ? index : 2 * index, repair.swaps_bytes),
              part(apart ? size_ + index : 2 * index + 1, repair.swaps_bytes));
  if (repair.parts.conjugates_first) value = std::conj(value);
  if (repair.parts.swaps) value = {value.imag(), value.real()};
  return repair.parts.conjugates ? std::conj(value) : value;
}

}  // namespace phasor
