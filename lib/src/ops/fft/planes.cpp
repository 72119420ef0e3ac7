#include "ops/fft/planes.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "core/numeric.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

template <class T, class Visit>
void for_each_block(const ArrayView& array, const Visit& visit) {
  std::array<T, 1024> block{};
  for (std::size_t start = 0, size = array.size(); start < size; start += block.size()) {
    const std::size_t count = std::min(block.size(), size - start);
    array.read(start, count, block.data());
    visit(start, block.data(), count);
  }
}

}  // namespace

Planes planes_of(const Shape& shape) {
  const std::size_t size = checked_size(shape);
  if (size == 0)
    throw Error(ErrorKind::input, "holds no samples; give an input or a selection that has some");
  const std::size_t width = shape.empty() ? 1 : shape.back();
  const std::size_t height = shape.size() < 2 ? 1 : shape[shape.size() - 2];
  return {size / height / width, height, width};
}

void require_float_range(const ArrayView& array, double headroom) {
  if (is_integer(array.type)) return;
  const auto limit = static_cast<float>(std::numeric_limits<float>::max() / headroom);
  for_each_block<float>(array, [&](std::size_t start, const float* values, std::size_t count) {
    const std::size_t offset = start + find_beyond(values, count, limit);
    if (offset == start + count) return;
    require_finite(array);
    throw Error(ErrorKind::input, "the value at " + format_position(array.shape, offset) +
                                      " is too large for single precision; scale the data to below " +
                                      rounded(limit, 1));
  });
}

ArrayView plane_of(const ArrayView& array, std::size_t index) {
  const Planes planes = planes_of(array.shape);
  const std::size_t offset = index * planes.height * planes.width * size_of(array.type);
  return {static_cast<const std::byte*>(array.data) + offset, array.type, {planes.height, planes.width}};
}

}  // namespace phasor
