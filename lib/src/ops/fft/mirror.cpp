#include <algorithm>
#include <cstring>

#include "ops/fft/planes.hpp"
#include "phasor/fft.hpp"

namespace phasor {
namespace {

/// Some adjacent axes of a row-major array, whose indices are counted as one.
class MirroredAxes {
 public:
  MirroredAxes(const Shape& shape, const std::vector<std::size_t>& transformed, std::size_t begin,
               std::size_t end) {
    for (std::size_t axis = end; axis-- > begin; size_ *= shape[axis]) {
      if (std::ranges::count(transformed, axis) > 0) reversed_.push_back({shape[axis], size_});
    }
  }

  std::size_t size() const { return size_; }
  /// Where the frequencies at this index have the other sign.
  std::size_t mirror_of(std::size_t index) const {
    for (const Axis& axis : reversed_) {
      const std::size_t k = index / axis.stride % axis.length;
      if (k > 0) index = index - k * axis.stride + (axis.length - k) * axis.stride;
    }
    return index;
  }

 private:
  struct Axis {
    std::size_t length;
    std::size_t stride;
  };

  std::size_t size_ = 1;
  std::vector<Axis> reversed_;
};

/// A block is the halved axis with the axes after it.
template <class Bin>
void mirror_blocks(std::span<Bin> bins, const Shape& shape, const std::vector<std::size_t>& named) {
  if (shape.empty() || bins.size() != checked_size(shape)) {
    throw Error(ErrorKind::usage, "the span holds " + std::to_string(bins.size()) +
                                      " bins, which are not the whole spectrum of an array of " +
                                      format_shape(shape));
  }
  const std::vector<std::size_t> axes = transformed_axes(shape, named);
  if (bins.empty()) return;
  const MirroredAxes outer(shape, axes, 0, axes.back());
  const MirroredAxes inner(shape, axes, axes.back() + 1, shape.size());
  const std::size_t length = shape[axes.back()];
  const std::size_t kept = length / 2 + 1;
  const std::size_t width = inner.size();
  std::vector<std::size_t> inner_mirrors(length > kept ? width : 0);
  for (std::size_t i = 0; i < inner_mirrors.size(); ++i) inner_mirrors[i] = inner.mirror_of(i);

  const auto block = [&](std::size_t index) { return bins.data() + index * length * width; };
  const auto fill = [&](Bin* to, const Bin* from) {
    if (width == 1) {
      for (std::size_t k = kept; k < length; ++k) to[k] = std::conj(from[length - k]);
      return;
    }
    for (std::size_t k = kept; k < length; ++k) {
      for (std::size_t i = 0; i < width; ++i)
        to[k * width + i] = std::conj(from[(length - k) * width + inner_mirrors[i]]);
    }
  };
  // From the last block back, so that none is overwritten before it has moved.
  for (std::size_t index = outer.size(); index-- > 0;) {
    std::memmove(block(index), bins.data() + index * kept * width, kept * width * sizeof(Bin));
    const std::size_t mirror = outer.mirror_of(index);
    if (mirror >= index) fill(block(index), block(mirror));
    if (mirror > index) fill(block(mirror), block(index));
  }
}

}  // namespace

void mirror_bins(std::span<std::complex<float>> bins, const Shape& shape,
                 const std::vector<std::size_t>& axes) {
  mirror_blocks(bins, shape, axes);
}

void mirror_bins(std::span<std::complex<double>> bins, const Shape& shape,
                 const std::vector<std::size_t>& axes) {
  mirror_blocks(bins, shape, axes);
}

}  // namespace phasor
