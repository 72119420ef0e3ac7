#pragma once

#include "backends/simd/kernels.hpp"

namespace phasor::simd {

/// Deals rows and columns to the kernels' lanes, and to the pool's threads.
struct LaneDriver {
  const Kernels& kernels;
  ThreadPool& pool;

  /// Rows of one plane from `first` on, or 1-D transforms. Even rows come out packed; see Kernels.
  void forward_rows(const Plan& plan, const Planes& planes, const RowSource<float>& rows, std::size_t first,
                    std::size_t count, Complex* bins) const;
  void inverse_rows(const Plan& plan, const Planes& planes, const Complex* bins, float* out) const;
  /// The first `count` columns of a matrix of plan.length rows.
  void columns(const Plan& plan, Complex* matrix, std::size_t stride, std::size_t count, bool inverse) const;
};

}  // namespace phasor::simd
