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
std::shared_ptr<const cpu::RowFft<T>> make_register_rows(cpu::WholeFft<T> kernels, std::size_t width,
                                                         bool real);
template <class T>
std::shared_ptr<const cpu::ColumnFft<T>> make_lane_columns(const FftKernels<T>& kernels,
                                                           SharedLanePlan<T> plan, std::size_t count);

/// The widest kernels for which suits(lanes) holds, or null.
template <class T, class Suits>
const FftKernels<T>* widest_where(KernelChoice<T> choice, const Suits& suits) {
  // Narrower vectors lose more speed than any choice of theirs could gain.
  constexpr std::size_t least_vector_bytes = 32;
  for (const FftKernels<T>* kernels : choice) {
    if (kernels != choice.front() && kernels->lanes * sizeof(T) < least_vector_bytes) break;
    if (suits(kernels->lanes)) return kernels;
  }
  return nullptr;
}

/// The widest that can slice a line of this length, or null.
template <class T>
const FftKernels<T>* kernels_for_slices(KernelChoice<T> choice, std::size_t n);
template <class T>
cpu::SharedLine<T> make_sliced_line(const FftKernels<T>& kernels, std::size_t n);

/// The widest that can fold a real row of this width, or null.
template <class T>
const FftKernels<T>* kernels_for_folding(KernelChoice<T> choice, std::size_t width);
template <class T>
std::shared_ptr<const cpu::RowFft<T>> make_folded_rows(const FftKernels<T>& kernels, std::size_t width);

/// A shorter line is quicker in lanes, even if it leaves the others empty.
inline constexpr std::size_t shortest_line = 64;
/// Null unless `n` is the product of two lengths that each fill a vector. It needs no Bluestein's algorithm.
template <class T>
cpu::SharedLine<T> make_four_step_line(KernelChoice<T> choice, std::size_t n);

}  // namespace phasor::simd
