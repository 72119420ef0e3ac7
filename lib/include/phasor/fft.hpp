#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"
#include "phasor/function_ref.hpp"

namespace phasor {

template <class Sample>
class FftPlan;

/// The precision of a real or complex type.
template <class Sample>
using RealOf = decltype(std::real(Sample{}));

/// Which axes of an array are transformed, and where its values lie.
struct FftLayout {
  /// Empty means all of them. A real transform halves the one that is named last.
  std::vector<std::size_t> axes = {};
  /// In samples, and in bins. Empty means row-major with no gaps.
  Strides sample_strides = {};
  Strides bin_strides = {};
};

/// The sample strides with which a RealFft works in place: each row is padded to the size of its bins.
Strides in_place_strides(const Shape& shape);

/// Turns the row-major bins of a real transform, at the start of `bins`, into the whole spectrum, which fills
/// it: the bin at -k is the conjugate of that at k. `shape` and `axes` are those of the plan's samples and
/// layout.
void mirror_bins(std::span<std::complex<float>> bins, const Shape& shape,
                 const std::vector<std::size_t>& axes = {});
void mirror_bins(std::span<std::complex<double>> bins, const Shape& shape,
                 const std::vector<std::size_t>& axes = {});

/// A transform of one shape, planned once and run often; name it as RealFft<T> or ComplexFft<T>. It works in
/// the caller's spans, which need no alignment, and on the CPU it allocates nothing as it runs.
///
/// The engine must outlive the plan. It keeps the tables, so planning a shape again is cheap. Threads may
/// make plans at once, and may share one: a call that finds its scratch memory in use gets more, which the
/// plan then keeps.
///
/// Samples and bins do not overlap, unless they start at the same address and have the same strides in bytes
/// (but for the halved axis, along which both are then adjacent). That is a transform in place, for which a
/// RealFft needs a layout. Anything else throws ErrorKind::usage. NaN and infinity are not looked for.
template <class Sample>
class Fft {
 public:
  using Real = RealOf<Sample>;
  using Bin = std::complex<Real>;
  /// Writes the `width` samples of a row. Rows count on through the batch. It is called once for each row, in
  /// any order and from several threads.
  using RowFill = FunctionRef<void(std::size_t row, Sample* samples)>;

  /// Row-major arrays, end to end, over all the axes of `shape`, of any lengths from 1 on. Spans hold the
  /// same whole number of transforms, from none to the batch.
  Fft(Engine& engine, const Shape& shape, std::size_t batch = 1);
  /// One array of samples of this shape. The axes that are not transformed make up the batch. A span starts
  /// at its array's lowest address, and holds at least its extent_of(). The array that is written must not
  /// overlap itself. OpenCL takes only the last one or two axes of row-major arrays.
  Fft(Engine& engine, const Shape& shape, const FftLayout& layout);
  Fft(Fft&& other) noexcept;
  Fft& operator=(Fft&& other) noexcept;
  ~Fft();

  /// The samples of one transform.
  std::size_t size() const { return size_; }
  /// The bins of one transform. A real row gives width / 2 + 1 of them, and a complex row gives `width`.
  std::size_t bin_count() const { return bin_count_; }
  std::size_t batch() const { return batch_; }
  /// The shape that was planned, with the halved axis of a real transform shortened.
  const Shape& bin_shape() const { return bin_shape_; }

  /// The unscaled transform, with exp(-2πi...).
  void forward(std::span<const Sample> samples, std::span<Bin> bins) const;
  /// Multiplies the bins by `scale`.
  void forward(std::span<const Sample> samples, std::span<Bin> bins, Real scale) const;
  /// The same for rows that are made on demand, which saves a copy when they are converted, windowed or
  /// padded. It is for plans that were made without a layout.
  void forward(RowFill fill, std::span<Bin> bins) const;

  /// Undoes `forward`: it divides by size(). Unless it works in place, it leaves `bins` as they were.
  void inverse(std::span<const Bin> bins, std::span<Sample> samples) const;
  /// Multiplies by `scale` instead of dividing by size().
  void inverse(std::span<const Bin> bins, std::span<Sample> samples, Real scale) const;

 private:
  struct Arrays;

  std::size_t transforms_in(std::span<const Bin> bins) const;
  std::size_t transforms_in(std::span<const Sample> samples, std::span<const Bin> bins) const;

  std::size_t width_ = 0;
  std::size_t size_ = 0;
  std::size_t bin_count_ = 0;
  std::size_t batch_ = 0;
  Shape bin_shape_;
  /// Null without a layout.
  std::unique_ptr<const Arrays> arrays_;
  std::unique_ptr<const FftPlan<Sample>> plan_;
};

/// T is float or double.
template <class T>
using RealFft = Fft<T>;
template <class T>
using ComplexFft = Fft<std::complex<T>>;

}  // namespace phasor
