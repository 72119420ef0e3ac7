#pragma once

#include <span>

#include "backends/simd/kernels.hpp"

namespace phasor::simd {

/// The kernels that a device may use, widest first. Narrow ones serve shapes that do not fill wide ones.
template <class T>
using KernelChoice = std::span<const FftKernels<T>* const>;

template <class T>
using SharedLanePlan = std::shared_ptr<const LanePlan<T>>;

/// Rows of planes of this height. `plan` has cpu::line_length(width, real).
template <class T>
std::shared_ptr<const cpu::RowFft<T>> make_lane_rows(const FftKernels<T>& kernels, SharedLanePlan<T> plan,
                                                     std::size_t height, std::size_t width, bool real);
template <class T>
std::shared_ptr<const cpu::ColumnFft<T>> make_lane_columns(const FftKernels<T>& kernels,
                                                           SharedLanePlan<T> plan, std::size_t count);

/// Any length from this on can be folded so that it fills vectors of 128 bits.
inline constexpr std::size_t shortest_fold = 64;
/// `n` has no prime factor above 7.
template <class T>
cpu::SharedLine<T> make_folded_line(KernelChoice<T> choice, std::size_t n);

inline std::size_t tune(const char* name, std::size_t value) {
  return getenv(name) ? atoi(getenv(name)) : value;
}

/// How columns are cut into strips, each of which is one call of a kernel.
struct Strips {
  /// Columns of `height` values, which take `work_size` elements each.
  template <class T>
  static Strips of(const LanePlan<T>& plan, std::size_t lanes, std::size_t count) {
    const std::size_t column_bytes = plan.work_size() * sizeof(std::complex<T>);
    std::size_t width = (tune("SL", 17) << 10) / column_bytes;
    if (width < lanes)
      width = std::min(tune("SW", 256) / sizeof(std::complex<T>), (tune("SM", 600) << 10) / column_bytes);
    width = std::max(lanes, std::bit_floor(width));
    return {lanes, width,
            2 * plan.work_size() *
                std::min(divide_up(count, lanes) * lanes, width + (count % lanes == 0 ? 0 : lanes))};
  }

  /// Calls work(left, count). The last strip takes in the columns that would not fill a vector.
  template <class Work>
  void for_each(std::size_t begin, std::size_t end, const Work& work) const {
    for (; end - begin >= width + lanes; begin += width) work(begin, width);
    work(begin, end - begin);
  }

  std::size_t lanes;
  std::size_t width;
  /// The floats or doubles that the widest strip needs.
  std::size_t work_size;
};

}  // namespace phasor::simd
