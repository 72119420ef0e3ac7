#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "core/thread_pool.hpp"
#include "dsp/sums.hpp"
#include "phasor/array.hpp"

namespace phasor {

/// Pixels are converted in runs of this many, which fit on the stack.
inline constexpr std::size_t pixel_block = 512;

/// The largest value, or 0 if that is larger. It vectorises, unlike std::ranges::max.
float highest_of(std::span<const float> values);

/// Calls work(y) for each row, on the pool's threads.
template <class Work>
void for_each_row(ThreadPool& pool, std::size_t rows, std::size_t width, const Work& work) {
  pool.for_ranges(rows, ThreadPool::grain_for(width), [&](std::size_t begin, std::size_t end) {
    for (std::size_t y = begin; y < end; ++y) work(y);
  });
}

/// Calls visit(i) for enough of the indices below `count` to give a median to within a few percent. They
/// follow no row or column of an image.
template <class Visit>
void for_each_sample(std::size_t count, const Visit& visit) {
  constexpr std::uint64_t samples = 1024;
  constexpr std::uint64_t large_prime = 2654435761;
  for (std::uint64_t i = 0; i < std::min<std::uint64_t>(count, samples); ++i)
    visit(static_cast<std::size_t>(i * large_prime % count));
}

struct ValueRange {
  double lowest = 0;
  double highest = 0;
  double mean = 0;

  /// The power of two that brings the distances from the mean to at most 2, so that their squares and
  /// products neither overflow nor vanish.
  double unit_scale() const;
};

/// Throws ErrorKind::input unless there are values, and all are real and finite.
ValueRange value_range_of(ThreadPool& pool, const ArrayView& values);

/// The rows of an array of any type, read as (value - centre) * scale. The array must outlive it.
class Pixels {
 public:
  Pixels(const ArrayView& values, double centre = 0, double scale = 1);
  /// Centred on the mean, at the unit scale.
  Pixels(const ArrayView& values, const ValueRange& range) : Pixels(values, range.mean, range.unit_scale()) {}

  /// Of one plane. Rows count on through any further planes.
  std::size_t height() const { return height_; }
  std::size_t width() const { return width_; }
  std::size_t area() const { return height_ * width_; }
  double scale() const { return scale_; }

  /// From now on the pixel at this offset reads as `value`. Offsets come in order.
  void replace(std::size_t offset, float value) { replaced_.push_back({offset, value}); }

  /// T is float or double.
  template <class T>
  void read(std::size_t y, std::size_t x, std::size_t count, T* out) const;
  template <class T>
  void read_row(std::size_t y, T* out) const {
    read(y, 0, width_, out);
  }

 private:
  struct Replacement {
    std::size_t offset;
    float value;
  };

  ArrayView values_;
  std::size_t height_;
  std::size_t width_;
  double centre_;
  double scale_;
  std::vector<Replacement> replaced_;
};

/// The mean of each block of `factor` by `factor` pixels. A remainder at the bottom and right is left out.
Array<float> binned(ThreadPool& pool, const Pixels& image, std::size_t factor);

}  // namespace phasor
