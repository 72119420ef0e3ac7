#pragma once

#include "phasor/array.hpp"
#include "phasor/engine.hpp"
#include "phasor/error.hpp"
#include "phasor/window.hpp"

namespace phasor {

/// Which direction is divided by the number of samples, as in NumPy.
enum class FftNorm { backward, ortho, forward };

struct FftOptions {
  /// Crops or zero-pads at the bottom and the right. 0 keeps the input's length.
  std::size_t height = 0;
  std::size_t width = 0;
  FftNorm norm = FftNorm::backward;
  /// Covers the input after cropping and before padding.
  Taper window = Window::none;
  /// Transforms each row alone.
  bool rows_only = false;
};

/// TensorFlow Lite's RFFT2D: the real FFT over the last two axes, of shape [..., height, width / 2 + 1]. A
/// 1-D input is one row. NaN, infinity and overflow throw ErrorKind::input. A large offset costs the other
/// bins no accuracy.
Array<Complex> rfft2d(Engine& engine, const ArrayView& input, const FftOptions& options = {});
Array<std::complex<double>> rfft2d_double(Engine& engine, const ArrayView& input,
                                          const FftOptions& options = {});
/// The same into the caller's span, which has the size of the result.
void rfft2d(Engine& engine, const ArrayView& input, std::span<Complex> bins, const FftOptions& options);

struct InverseFftOptions {
  /// 0 takes the even width that fits the bins.
  std::size_t width = 0;
  FftNorm norm = FftNorm::backward;
  bool rows_only = false;
};

/// The inverse.
Array<float> irfft2d(Engine& engine, const Array<Complex>& bins, const InverseFftOptions& options = {});
Array<double> irfft2d(Engine& engine, const Array<std::complex<double>>& bins,
                      const InverseFftOptions& options = {});

/// The most memory that irfft2d takes, beyond bins of this shape and type.
double bytes_needed(const Engine& engine, const InverseFftOptions& options, const Shape& bins,
                    ElementType type);

/// Whether the last column lacks the conjugate symmetry that an even width would give it.
bool proves_odd_width(const ArrayView& bins, bool rows_only = false);

/// The next length from `n` on that is quick to transform: 1, or even with no prime factor above 5.
std::size_t fast_length(std::size_t n);

enum class Part { real, imag, magnitude, power, db, phase };

/// A real part of each bin, at the bins' precision. Phase is in degrees, (-180, 180].
AnyArray part_of(Engine& engine, const ArrayView& bins, Part part);

/// A part of rfft2d's bins. On OpenCL, only the part comes back from the device.
Array<float> rfft2d_part(Engine& engine, const ArrayView& input, Part part, const FftOptions& options = {});

/// magnitude * exp(i phase).
Array<Complex> from_polar(const ArrayView& magnitude, const ArrayView& phase, bool radians = false);

/// How a signal is cut into rows. They start at 0, `hop` apart, and go on until one reaches the end. A hop
/// longer than the frame skips samples.
struct Framing {
  std::size_t frame = 1024;
  std::size_t hop = 1024;
  /// Drops a last row that would need zero-padding.
  bool whole_frames = false;

  std::uint64_t count(std::uint64_t samples) const;
};

/// [..., samples] as [..., rows, frame].
AnyArray cut_frames(const ArrayView& signal, const Framing& framing);

}  // namespace phasor

namespace phasor::codes {
/// The bins do not fit single precision.
inline constexpr Code fft_overflow{"fft_overflow"};
/// Only whole frames were wanted, and there is none.
inline constexpr Code shorter_than_frame{"shorter_than_frame"};
}  // namespace phasor::codes
