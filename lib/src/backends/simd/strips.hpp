#pragma once

#include <algorithm>
#include <bit>

#include "backends/cpu/steps.hpp"
#include "backends/simd/lane_plan.hpp"
#include "core/numeric.hpp"

namespace phasor::simd {

/// How `count` columns are cut into strips, each of which is one call of a kernel.
class Strips {
 public:
  /// Long columns come from far memory, and go `far_width` at a time while they fit the second-level cache.
  /// Short ones in far memory go twice as many at a time.
  template <class T>
  Strips(const LanePlan<T>& plan, std::size_t lanes, std::size_t count, std::size_t far_width)
      : lanes_(lanes) {
    const std::size_t column_bytes = plan.work_size() * sizeof(std::complex<T>);
    std::size_t fit = first_level_bytes / column_bytes;
    if (fit < lanes) {
      fit = std::min(far_width, second_level_bytes / column_bytes);
    } else if (column_bytes * count >= 2 * cpu::least_uncached_bytes) {
      fit = std::max(fit, 2 * far_width);
    }
    width_ = std::max(lanes, std::bit_floor(fit));
    const std::size_t widest = std::min(count, width_ + count % lanes);
    work_size_ = 2 * plan.work_size() * divide_up(widest, lanes) * lanes;
  }

  std::size_t lanes() const { return lanes_; }
  /// The floats or doubles that the widest strip needs.
  std::size_t work_size() const { return work_size_; }

  /// Calls work(left, count). The last strip takes in the columns that would not fill a vector.
  template <class Work>
  void for_each(std::size_t begin, std::size_t end, const Work& work) const {
    for (; end - begin >= width_ + lanes_; begin += width_) work(begin, width_);
    work(begin, end - begin);
  }

 private:
  /// Short columns go as many at a time as fit half of the first-level cache, and a little padding.
  static constexpr std::size_t first_level_bytes = 17 << 10;
  static constexpr std::size_t second_level_bytes = 600 << 10;

  std::size_t lanes_;
  std::size_t width_;
  std::size_t work_size_;
};

}  // namespace phasor::simd
