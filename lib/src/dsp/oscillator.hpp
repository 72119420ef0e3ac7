#pragma once

#include <array>
#include <complex>
#include <span>

#include "core/numeric.hpp"
#include "dsp/sums.hpp"
#include "dsp/wide_vectors.hpp"

namespace phasor {

/// exp(2πi * frequency * n), as a table of a short run of samples that is turned for each run. Its loops
/// vectorise, and its phase does not drift. T is float or double.
template <class T>
class Oscillator {
 public:
  /// In cycles per sample.
  explicit Oscillator(double frequency) : frequency_(frequency) {
    for (std::size_t i = 0; i < run; ++i) {
      const std::complex<double> point = at(static_cast<double>(i));
      cosines_[i] = static_cast<T>(point.real());
      sines_[i] = static_cast<T>(point.imag());
    }
  }

  double frequency() const { return frequency_; }
  std::complex<double> at(double n) const { return std::polar(1.0, 2 * pi * frequency_ * n); }

  /// The sum of sample(n) * conj(at(n)) over the n below `count`.
  template <class Sample>
  std::complex<double> correlate(std::size_t count, const Sample& sample) const {
    std::complex<double> sum;
    with_wide_vectors([&] {
      for (std::size_t first = 0; first < count; first += run) {
        const auto along = [&](const std::array<T, run>& wave) {
          return sum_in_lanes(std::min(run, count - first),
                              [&](std::size_t i) { return sample(first + i) * wave[i]; });
        };
        sum += times(at(static_cast<double>(first)), {along(cosines_), along(sines_)});
      }
    });
    return std::conj(sum);
  }

  /// Adds the real part of amplitude * at(n) to each sample.
  void add(std::complex<double> amplitude, std::span<T> samples) const {
    with_wide_vectors([&] {
      for (std::size_t first = 0; first < samples.size(); first += run) {
        const std::complex<T> turned(times(amplitude, at(static_cast<double>(first))));
        T* out = &samples[first];
        for (std::size_t i = 0, count = std::min(run, samples.size() - first); i < count; ++i)
          out[i] += turned.real() * cosines_[i] - turned.imag() * sines_[i];
      }
    });
  }

 private:
  static constexpr std::size_t run = 256;

  double frequency_;
  std::array<T, run> cosines_{};
  std::array<T, run> sines_{};
};

}  // namespace phasor
