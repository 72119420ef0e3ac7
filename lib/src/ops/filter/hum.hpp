#pragma once

#include <complex>
#include <span>
#include <vector>

#include "ops/filter/filter_design.hpp"

namespace phasor {

/// The real part of amplitude * exp(2πi * frequency * n).
struct Hum {
  std::complex<double> amplitude;
  double frequency;
};

/// Measures the steady tone in each band, and subtracts it from the samples. A mirror would break such a tone
/// at the end of a signal, and the break would pass through a notch.
std::vector<Hum> take_out_hum(Engine& engine, const std::vector<FilterBand>& bands, std::span<float> samples);

/// Adds the tone's samples from n = 0 on.
void add_hum(const Hum& hum, std::span<float> samples);

}  // namespace phasor
