#pragma once

#include <vector>

#include "backends/cpu/line.hpp"
#include "backends/cpu_backend.hpp"
#include "backends/simd/lane_plan.hpp"
#include "backends/simd/lookahead.hpp"

namespace phasor::simd {

/// The FFT kernels of one instruction set at one precision. `work` is aligned for vectors.
///
/// Columns are taken a vector at a time, with plan.work_size() elements of work for each vector. There are at
/// least `lanes` of them, and where they do not fill the last vector, it overlaps the one before.
///
/// Rows are taken one in each lane, so their group has a row for every lane.
template <class T>
struct FftKernels {
  using Rows = cpu::RowGroup<T>;
  std::size_t lanes;

  void (*columns)(const LanePlan<T>& plan, const cpu::Columns<T>& columns, bool inverse, Lookahead next,
                  T* work);

  /// `out` is `in`, or apart from it. The work is that of one vector of columns.
  void (*sliced_line)(const Slicing<T>& slicing, const T* in, T* out, bool inverse, T scale,
                      const cpu::NextRows<T>& next, T* work);
  /// The two halves of a folded line, each for `count` columns from `left` on.
  void (*fold_down)(const Fold<T>& fold, const T* line, std::size_t left, std::size_t count, bool inverse,
                    T scale, T* strips, T* work);
  void (*fold_across)(const Fold<T>& fold, const T* strips, std::size_t left, std::size_t count, bool inverse,
                      T* line, T* work);
  cpu::LineKernels<T> line;

  void (*complex_rows)(const LanePlan<T>& plan, const Rows& rows, bool inverse, T scale, T* work);
  /// Real rows of 2 * plan.length samples.
  void (*forward_even_rows)(const LanePlan<T>& plan, const Rows& rows, T* work);
  void (*inverse_even_rows)(const LanePlan<T>& plan, const Rows& rows, cpu::BinLayout layout, T scale,
                            T* work);
  /// Real rows of plan.length samples. A group may have two rows for every lane, at the same cost.
  void (*forward_odd_rows)(const LanePlan<T>& plan, const Rows& rows, T* work);
  void (*inverse_odd_rows)(const LanePlan<T>& plan, const Rows& rows, cpu::BinLayout layout, T scale,
                           T* work);
};

/// The kernels of one instruction set.
struct Kernels {
  const char* name;
  FftKernels<float> floats;
  FftKernels<double> doubles;
  PolarKernel polar;
  GradientRowKernel<float> gradient_row;
};

/// Those that this processor can run, widest first.
std::vector<const Kernels*> supported_kernels();

}  // namespace phasor::simd
