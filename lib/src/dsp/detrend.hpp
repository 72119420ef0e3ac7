#pragma once

#include <complex>
#include <span>

#include "core/numeric.hpp"
#include "dsp/sums.hpp"
#include "phasor/signal.hpp"

namespace phasor {

/// Windows a frame, less its mean or its least-squares line. It may work in place.
template <class Sample, class Real>
void window_frame(const Sample* samples, std::span<const Real> window, Detrend detrend, Sample* out) {
  const std::size_t count = window.size();
  if (detrend == Detrend::none) {
    for (std::size_t i = 0; i < count; ++i) out[i] = samples[i] * window[i];
    return;
  }
  using Wide = std::conditional_t<std::is_same_v<Sample, Real>, double, std::complex<double>>;
  const auto length = static_cast<double>(count);
  const auto from_middle = [&](std::size_t i) { return static_cast<double>(i) - (length - 1) / 2; };
  const Wide mean = sum_in_lanes(count, [&](std::size_t i) { return Wide(samples[i]); }) / length;
  if (detrend == Detrend::mean || count == 1) {
    for (std::size_t i = 0; i < count; ++i) out[i] = Sample(Wide(samples[i]) - mean) * window[i];
    return;
  }
  const Wide slope =
      sum_in_lanes(count, [&](std::size_t i) { return (Wide(samples[i]) - mean) * from_middle(i); }) /
      (length * (square(length) - 1) / 12);
  for (std::size_t i = 0; i < count; ++i)
    out[i] = Sample(Wide(samples[i]) - mean - slope * from_middle(i)) * window[i];
}

}  // namespace phasor
