#pragma once

#include <complex>
#include <span>
#include <vector>

#include "dsp/frame_transform.hpp"

namespace phasor {

/// One bin, summed over the frames.
struct CrossBin {
  /// conj(a) * b.
  std::complex<double> cross;
  double power_a = 0;
  double power_b = 0;

  void merge(const CrossBin& other) {
    cross += other.cross;
    power_a += other.power_a;
    power_b += other.power_b;
  }
  /// Magnitude-squared; 0 where either signal has nothing.
  double coherence() const {
    return power_a > 0 && power_b > 0
               ? std::min(1.0, power_of(cross / std::sqrt(power_a) / std::sqrt(power_b)))
               : 0;
  }
  /// The power of b that a explains.
  double explained_power() const { return coherence() * power_b; }
};

/// Welch's average of two signals and their product, over whole frames that overlap by half.
class CrossSpectrum {
 public:
  CrossSpectrum(Engine& engine, std::size_t frame, Taper window = Window::hann);
  /// Through other frames than Welch's.
  CrossSpectrum(Engine& engine, FrameOptions frames);

  /// The most that it allocates for streams of so many samples, with what it returns.
  static double bytes_for(const Engine& engine, std::size_t frame, std::uint64_t samples);

  /// The next samples of both, equally many.
  void add(std::span<const float> a, std::span<const float> b);
  /// The sums of the whole frames that have come since the last call.
  std::vector<CrossBin> latest();
  /// The sums of all frames. Call it once.
  std::vector<CrossBin> finish();
  std::uint64_t frames() const { return transform_.frames(); }

 private:
  void add_tile(const Tile& tile);
  std::vector<CrossBin> take_sums();

  FrameTransform transform_;
  /// For each lane that has had a tile, [4, bins]: the two parts of the product, and the two powers.
  std::vector<Array<double>> sums_;
  std::vector<float> pairs_;
  /// Of what has been taken from the lanes.
  std::vector<CrossBin> total_;
};

}  // namespace phasor
