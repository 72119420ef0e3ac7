#include "backends/simd/lane_driver.hpp"

#include <array>

#include "core/numeric.hpp"

namespace phasor::simd {
namespace {

float* thread_scratch(std::size_t floats) {
  thread_local Array<float> scratch;
  if (scratch.size() < floats) scratch = Array<float>(Shape{floats});
  return scratch.data();
}

std::size_t rows_per_task(std::size_t width, std::size_t group) {
  return divide_up(ThreadPool::grain_for(width), group) * group;
}

}  // namespace

void LaneDriver::forward_rows(const Plan& plan, const Planes& planes, const RowSource<float>& rows,
                              std::size_t first, std::size_t count, Complex* bins) const {
  const std::size_t width = planes.width;
  // Paired rows share their rounding errors, so only those that a 2-D transform mixes anyway are paired.
  const bool paired = width % 2 == 1 && planes.height > kernels.lanes;
  const std::size_t group = paired ? 2 * kernels.lanes : kernels.lanes;
  pool.for_ranges(count, rows_per_task(width, group), [&](std::size_t begin, std::size_t end) {
    float* work = thread_scratch(plan.work_size() * 2 * kernels.lanes);
    std::array<const float*, 2 * max_lanes> in;
    std::array<float*, 2 * max_lanes> out;
    for (std::size_t row = first + begin; row < first + end; row += group) {
      const std::size_t used = std::min(group, first + end - row);
      for (std::size_t lane = 0; lane < used; ++lane) {
        // The output row is long enough to hold a converted input row first.
        out[lane] = reinterpret_cast<float*>(bins + (row + lane) * planes.bins());
        in[lane] = rows.get(row + lane, out[lane]);
      }
      // Spare lanes repeat the last row.
      std::fill(in.begin() + used, in.begin() + group, in[used - 1]);
      std::fill(out.begin() + used, out.begin() + group, out[used - 1]);
      if (width % 2 == 0) {
        kernels.forward_even_rows(plan, in.data(), out.data(), work);
      } else {
        kernels.forward_odd_rows(plan, in.data(), out.data(), paired, work);
      }
    }
  });
}

void LaneDriver::inverse_rows(const Plan& plan, const Planes& planes, const Complex* bins,
                              float* samples) const {
  const auto kernel = planes.width % 2 == 0 ? kernels.inverse_even_rows : kernels.inverse_odd_rows;
  pool.for_ranges(planes.rows(), rows_per_task(planes.width, kernels.lanes),
                  [&](std::size_t begin, std::size_t end) {
                    float* work = thread_scratch((plan.work_size() + plan.length + 1) * 2 * kernels.lanes);
                    std::array<const float*, max_lanes> in;
                    std::array<float*, max_lanes> out;
                    for (std::size_t top = begin; top < end; top += kernels.lanes) {
                      for (std::size_t lane = 0; lane < kernels.lanes; ++lane) {
                        const std::size_t row = std::min(top + lane, end - 1);
                        in[lane] = reinterpret_cast<const float*>(bins + row * planes.bins());
                        out[lane] = samples + row * planes.width;
                      }
                      kernel(plan, in.data(), out.data(), work);
                    }
                  });
}

void LaneDriver::columns(const Plan& plan, Complex* matrix, std::size_t stride, std::size_t count,
                         bool inverse) const {
  // Wider strips use more of each row that comes from memory; a short column is in the cache anyway.
  const std::size_t strip = plan.length <= 256 ? kernels.lanes : wide_strip;
  const std::size_t grain = divide_up(ThreadPool::grain_for(plan.length), strip) * strip;
  pool.for_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
    float* work = thread_scratch((plan.work_size() + 1) * 2 * strip);
    for (std::size_t left = begin; left < end; left += strip) {
      kernels.columns(plan, matrix + left, stride, std::min(strip, end - left), inverse, work);
    }
  });
}

}  // namespace phasor::simd
