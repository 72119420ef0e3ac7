#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace phasor {

/// A Kaiser-windowed sinc (Smith and Gossett, "A flexible sampling-rate conversion method", 1984). Its
/// weights sum to 1, so a constant stays as it is.
struct SincKernel {
  /// A multiple of 8.
  std::size_t taps;
  double attenuation_db;
};

/// Within -100 dB up to 0.45 of the sample rate.
inline constexpr SincKernel sound_kernel{80, 118};
/// Within about 0.2% up to a quarter of the sample rate, and an edge rings for only four pixels.
inline constexpr SincKernel picture_kernel{8, 60};

/// What lies beyond the ends of a line.
enum class Border {
  silence,
  /// The line's reflection. But a place more than half a sample outside the line gives 0.
  mirror,
};

/// Whether a place lies on one of the `length` pixels of a line.
constexpr bool covers(double place, std::size_t length) {
  return place >= -0.5 && place <= static_cast<double>(length) - 0.5;
}

/// Moves lines by a fixed amount: out[i] is the line at i - by. T is float or double. A whole amount copies.
template <class T>
class Shifter {
 public:
  /// `by` is finite, and below 2^53 in size.
  Shifter(SincKernel kernel, double by);

  /// out[i] is the sum of weights()[k] * in[i + offset() + k]. With these a caller can move whole rows.
  std::span<const T> weights() const { return weights_; }
  std::int64_t offset() const { return offset_; }

  /// The lines may differ in length. The cost does not depend on `by`.
  void run(std::span<const T> in, std::span<T> out, Border border) const;
  /// out[i] is the sum of weights()[k] * in[i + k], for a caller that has laid out the borders.
  void weigh(const T* in, std::span<T> out) const;

 private:
  double by_;
  std::int64_t offset_;
  std::vector<T> weights_;
};

/// Reads lines at any places. T is float or double. Making one takes up to a few milliseconds.
template <class T>
class Resampler {
 public:
  /// `step` is the distance between the places. Well above 1 the kernel widens, to keep aliases out.
  Resampler(SincKernel kernel, double step);

  std::size_t taps() const { return taps_; }
  /// The first sample that the value at `place` depends on.
  std::int64_t first_tap(double place) const;
  /// Writes the taps() weights of the samples from first_tap(place) on.
  void weights(double place, T* out) const;

  /// out[i] is the line at first + (skipped + i) * step, where in[0] is the line's sample `dropped`. Those
  /// two counts let a stream or a thread take a part, and get the same bits as the whole.
  void run(std::span<const T> in, double first, std::span<T> out, Border border, std::uint64_t skipped = 0,
           std::uint64_t dropped = 0) const;

 private:
  /// The row of the table at or before `place`, and how far the place lies towards the next one.
  std::pair<const T*, T> row_for(double place) const;
  T weighted_sum(double place, const T* samples) const;

  double step_;
  std::size_t taps_;
  std::size_t phases_;
  /// [phases + 1, taps]. Weights lie on a straight line between two rows.
  std::vector<T> table_;
};

}  // namespace phasor
