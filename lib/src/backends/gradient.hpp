#pragma once

#include <functional>

#include "backends/backend.hpp"

namespace phasor {

/// A row's gradients, and two lines on the way to them that have room for `radius` values on either side.
template <class T>
struct GradientLines {
  T* smoothed;
  T* sloped;
  T* gx;
  T* gy;
};

/// Fills `lines` from the 2 * radius + 1 rows around one row.
template <class T>
using GradientRowKernel = void (*)(const T* const* rows, std::size_t width, const GradientTaps& taps,
                                   const GradientLines<T>& lines);

/// The portable kernel.
template <class T>
void gradient_row(const T* const* rows, std::size_t width, const GradientTaps& taps,
                  const GradientLines<T>& lines);

/// Hands each row's gradients to `use`, from several threads, while they are still in the cache. Borders are
/// mirrored without repeating the edge.
template <class T>
void for_each_gradient_row(ThreadPool& pool, const Planes& planes, const RowSource<T>& rows,
                           const GradientTaps& taps, GradientRowKernel<T> kernel,
                           const std::function<void(std::size_t row, const T* gx, const T* gy)>& use);

/// Fills the `radius` values on either side of a line by mirroring it.
template <class T>
void mirror_margins(T* line, std::size_t width, std::size_t radius);

}  // namespace phasor
