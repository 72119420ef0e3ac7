#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace phasor {

/// Delays one channel by `latency` samples and a fraction, with a windowed sinc.
class FractionalDelay {
 public:
  static constexpr std::size_t taps = 80;
  static constexpr std::size_t latency = taps / 2 - 1;

  explicit FractionalDelay(double fraction);

  /// In place, on every stride-th sample.
  void process(double* samples, std::size_t count, std::size_t stride);

 private:
  std::array<double, taps> weights_{};
  std::vector<double> history_;
};

}  // namespace phasor
