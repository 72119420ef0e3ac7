#pragma once

#include <complex>
#include <memory>

#include "backends/backend.hpp"

namespace phasor {

/// A forward transform of one contiguous complex line. Threads may share it.
template <class T>
class LineFft {
 public:
  virtual ~LineFft() = default;
  /// May overwrite `in`.
  virtual void forward(std::complex<T>* in, std::complex<T>* out) const = 0;
};

template <class T>
using SharedLine = std::shared_ptr<const LineFft<T>>;

/// A transform of length n, through one of bluestein_length(n).
template <class T>
SharedLine<T> make_bluestein_line(std::size_t n, SharedLine<T> padded);

/// The length of the complex transform behind a real row: an even row is packed into half as many values.
constexpr std::size_t row_transform_length(std::size_t width) { return width % 2 == 0 ? width / 2 : width; }

/// Real and 2-D transforms, composed from line transforms.
template <class T>
struct ByLines {
  using Value = std::complex<T>;

  /// `line` has row_transform_length(planes.width).
  static void forward_rows(ThreadPool& pool, const LineFft<T>& line, const Planes& planes,
                           const RowSource<T>& rows, Value* bins);
  static void inverse_rows(ThreadPool& pool, const LineFft<T>& line, const Planes& planes, Value* bins,
                           T* out);
  /// In place. `line` has planes.height.
  static void columns(ThreadPool& pool, const LineFft<T>& line, const Planes& planes, bool inverse,
                      Value* bins);
};

}  // namespace phasor
