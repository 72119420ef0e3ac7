#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <span>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"
#include "phasor/function_ref.hpp"

namespace phasor {

template <class Sample>
class FftPlan;

/// The precision of a real or complex type.
template <class Sample>
using RealOf = decltype(std::real(Sample{}));

/// A transform of one shape, planned once and run often; name it as RealFft<T> or ComplexFft<T>. It works in
/// the caller's row-major spans, which need no alignment, and on the CPU it allocates nothing as it runs.
///
/// The engine must outlive the plan. It keeps the tables, so planning a shape again is cheap. A plan runs one
/// call at a time, on the engine's threads; several plans of one engine may be made and run at once.
///
/// Spans hold the same whole number of transforms, from none to the batch, and do not overlap, except that a
/// ComplexFft may work in place. Anything else throws ErrorKind::usage. NaN and infinity are not looked for.
template <class Sample>
class Fft {
 public:
  using Real = RealOf<Sample>;
  using Bin = std::complex<Real>;
  /// Writes the `width` samples of a row. Rows count on through the batch. It is called once for each row, in
  /// any order and from several threads.
  using RowFill = FunctionRef<void(std::size_t row, Sample* samples)>;

  /// `shape` is {width} or {height, width}, of any lengths from 1 on.
  Fft(Engine& engine, const Shape& shape, std::size_t batch = 1);
  Fft(Fft&& other) noexcept;
  Fft& operator=(Fft&& other) noexcept;
  ~Fft();

  /// The samples of one transform.
  std::size_t size() const { return size_; }
  /// The bins of one transform. A real row gives width / 2 + 1 of them, and a complex row gives `width`.
  std::size_t bin_count() const { return bin_count_; }
  std::size_t batch() const { return batch_; }

  /// The unscaled transform, with exp(-2πi...).
  void forward(std::span<const Sample> samples, std::span<Bin> bins);
  /// The same for rows that are made on demand, which saves a copy when they are converted, windowed or
  /// padded.
  void forward(RowFill fill, std::span<Bin> bins);

  /// Undoes `forward`: it divides by size(), and leaves `bins` as they were.
  void inverse(std::span<const Bin> bins, std::span<Sample> samples);
  /// Multiplies by `scale` instead of dividing by size().
  void inverse(std::span<const Bin> bins, std::span<Sample> samples, Real scale);

 private:
  std::size_t transforms_in(std::span<const Bin> bins) const;
  std::size_t transforms_in(std::span<const Sample> samples, std::span<const Bin> bins) const;

  std::size_t width_ = 0;
  std::size_t size_ = 0;
  std::size_t bin_count_ = 0;
  std::size_t batch_ = 0;
  std::unique_ptr<FftPlan<Sample>> plan_;
};

/// T is float or double.
template <class T>
using RealFft = Fft<T>;
template <class T>
using ComplexFft = Fft<std::complex<T>>;

}  // namespace phasor
