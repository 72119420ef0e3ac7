#pragma once

#include <vector>

#include "backends/cpu_backend.hpp"
#include "backends/simd/plan.hpp"

namespace phasor::simd {

inline constexpr std::size_t max_lanes = 16;
/// The columns that are transformed together when they are too long for the cache.
inline constexpr std::size_t wide_strip = 32;

/// The kernels of one instruction set. Row kernels take one row pointer for each lane, and `work` of
/// plan.work_size() elements, or `length + 1` more for an inverse.
struct Kernels {
  const char* name;
  std::size_t lanes;

  /// Rows of 2 * plan.length values. Writes plan.length bins; the real bin at the Nyquist frequency takes
  /// the place of bin 0's imaginary part.
  void (*forward_even_rows)(const Plan& plan, const float* const* in, float* const* out, float* work);
  /// Rows of plan.length values. With `paired`, twice as many rows go through for the same work.
  void (*forward_odd_rows)(const Plan& plan, const float* const* in, float* const* out, bool paired,
                           float* work);
  void (*inverse_even_rows)(const Plan& plan, const float* const* in, float* const* out, float* work);
  void (*inverse_odd_rows)(const Plan& plan, const float* const* in, float* const* out, float* work);
  /// Transforms `count` adjacent columns in place, with a work buffer for each vector of them.
  void (*columns)(const Plan& plan, Complex* corner, std::size_t stride, std::size_t count, bool inverse,
                  float* work);

  PolarKernel polar;
  GradientRowKernel<float> gradient_row;
};

/// Those that this processor can run, best first.
std::vector<const Kernels*> supported_kernels();

}  // namespace phasor::simd
