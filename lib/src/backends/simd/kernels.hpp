#pragma once

#include <vector>

#include "backends/cpu/line.hpp"
#include "backends/cpu_backend.hpp"
#include "backends/fft_math.hpp"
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

  /// For `rows` rows of n complex values, or of twice as many real ones. Empty if they do not fit.
  cpu::WholeFft<T> (*in_registers)(std::size_t rows, std::size_t n, bool real);

  void (*columns)(const LanePlan<T>& plan, const cpu::Columns<T>& columns, bool inverse, Lookahead next,
                  T* work);
  /// See cpu::RowVectorPasses. The pass is unrolled, and there are at least `lanes` columns.
  void (*row_vector_pass)(const LanePlan<T>& plan, std::size_t pass, const cpu::Columns<T>& block,
                          std::size_t begin, std::size_t end);

  /// `out` is `in`, or apart from it. The work is that of one vector of columns.
  void (*sliced_line)(const Slicing<T>& slicing, const T* in, T* out, bool inverse, T scale,
                      const cpu::NextRows<T>& next, T* work);
  /// `bins` is `samples`, or apart from them. The bins come out plain. The work is two elements for each of
  /// the column's plan, and one more.
  void (*forward_folded)(const Folding<T>& folding, const T* samples, T* bins, const cpu::NextRows<T>& next,
                         T* work);
  void (*inverse_folded)(const Folding<T>& folding, const T* bins, std::size_t nyquist, T scale, T* samples,
                         const cpu::NextRows<T>& next, T* work);
  /// The first three of the four steps, for the columns from `left` on, each of which becomes a row of `to`.
  void (*columns_into_rows)(const FourStep<T>& plan, const cpu::Columns<T>& columns, std::size_t left,
                            bool inverse, T scale, T* work);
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
