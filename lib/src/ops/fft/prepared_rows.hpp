#pragma once

#include <atomic>
#include <limits>
#include <optional>
#include <vector>

#include "ops/fft/planes.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor {

/// What a transform of `planes` is multiplied by, where `divided` is the norm that divides this direction.
double norm_scale(FftNorm norm, FftNorm divided, const Planes& planes);

/// The largest value of which a transform of `planes` can surely be taken without overflow.
template <class T>
T safe_magnitude(const Planes& planes) {
  constexpr double headroom = 16;  // for the real and imaginary parts, and the sums within a butterfly
  return static_cast<T>(std::numeric_limits<T>::max() / headroom /
                        static_cast<double>(planes.height * planes.width));
}

/// The bins that an offset of 1 gives, as down(y) * across[x]. Where a table ends, the rest is 0.
struct OffsetSpectrum {
  std::size_t height;
  Array<std::complex<double>> half_down;
  Array<std::complex<double>> across;

  std::complex<double> down(std::size_t y) const;
};

/// The rows that rfft2d transforms: its input, cropped, windowed, scaled and padded.
///
/// Rounding errors grow with the size of the samples, so in single precision a large offset would drown the
/// small bins. It is taken out of the rows, and its own spectrum is added to the bins in double precision.
template <class T>
class PreparedRows {
 public:
  PreparedRows(ThreadPool& pool, const ArrayView& input, const FftOptions& options);

  /// What is transformed; with FftOptions::rows_only, each row is a plane.
  const Planes& planes() const { return planes_; }
  const Shape& bins_shape() const { return bins_shape_; }
  /// The weights of the rows and columns that are not padding. Both are empty where all would be 1.
  const std::vector<double>& down() const { return down_; }
  const std::vector<double>& across() const { return across_; }
  /// One for each plane, or none.
  const Array<double>& offsets() const { return offsets_; }
  OffsetSpectrum offset_spectrum() const;

  /// Threads may call it at once. The weights can be left to a device.
  void fill(std::size_t row, T* out, bool weighted = true) const;

  void restore_offsets(std::complex<T>* bins) const;
  /// Whether a value so far was NaN, or so large that its bins might not be finite.
  bool may_overflow() const { return may_overflow_; }

 private:
  /// The offset in the input of a row, or nothing for a row of padding.
  std::optional<std::size_t> start_of(std::size_t row) const;
  double offset_of(std::size_t plane) const;
  void read_in_double(std::size_t row, std::size_t start, bool weighted, T* out) const;

  ThreadPool& pool_;
  ArrayView input_;
  Planes source_;
  Planes target_;
  Planes planes_;
  /// The part of each of `planes_` that is not padding.
  std::size_t kept_height_;
  std::size_t kept_width_;
  Shape bins_shape_;
  bool windowed_;
  std::vector<double> down_;
  std::vector<double> across_;
  Array<double> offsets_;

  mutable std::atomic<bool> may_overflow_ = false;
};

}  // namespace phasor
