#pragma once

#include <cstdint>
#include <span>

#include "phasor/fft.hpp"

namespace phasor {

/// The lags from `begin` up to `end`.
struct TapSpan {
  std::int64_t begin;
  std::int64_t end;

  std::int64_t size() const { return end - begin; }
};

/// Finds taps h for which a * h is nearest to b, by least squares over the samples that b has. Unlike a
/// division of spectra, that is right even where b was cut off while it still rang. Bands in which a is too
/// weak for the noise are held down, as in Kirkeby and Nelson, "Digital filter design for inversion problems
/// in sound reproduction", 1999.
class ImpulseFit {
 public:
  /// Of a and of b: three rows of bins, the work, a copy of b, the plan, and the taps.
  static constexpr double bytes_per_sample = 6.5 * sizeof(float);

  /// Neither signal is silent. a's spectrum counts as smooth over the bins of a transform of `frame`.
  ImpulseFit(Engine& engine, std::span<const float> a, std::span<const float> b, std::size_t frame);

  /// The first lag from `least` on at which a nearly repeats itself, or else one longer than any.
  std::int64_t period(std::int64_t least);
  /// Fits the taps in `span`, starting from the last fit, and makes the others 0.
  void fit(TapSpan span);
  /// The taps at all lags, with a rough guess at what the fit has left unexplained. Negative lags are at the
  /// end.
  const Array<float>& outlook();

  float tap(std::int64_t lag) const;
  /// The share of b's energy that the fit does not explain.
  double unexplained() const { return unexplained_; }

 private:
  void choose_weights(std::size_t taps);
  /// `work_` becomes b less a * taps, or without `from_b` its part that comes from the taps; then the
  /// correlation of that with a, less the penalty, is left in `bins_`.
  double correlate_error(std::span<const float> taps, bool from_b);
  void precondition();
  void spread(std::span<const float> taps);
  void gather(std::span<float> taps);

  std::size_t length_;
  std::size_t band_;
  RealFft<float> fft_;
  /// Both signals are scaled to an energy of 1, and this undoes it.
  double scale_ = 1;
  Array<float> b_;
  Array<Complex> a_bins_;
  /// For each band of bins.
  std::vector<float> power_;
  std::vector<float> penalty_;
  std::vector<float> inverse_power_;
  Array<float> work_;
  Array<Complex> bins_;
  Array<Complex> tap_bins_;
  TapSpan span_{0, 0};
  Array<float> taps_;
  double unexplained_ = 1;
  bool has_fit_ = false;
};

}  // namespace phasor
