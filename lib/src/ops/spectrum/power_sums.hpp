#pragma once

#include "dsp/frame_transform.hpp"

namespace phasor {

/// Adds up the powers of a stream's frames. Every average of spectra is made of this.
class PowerSums {
 public:
  /// With `holds_max`, a sum is the highest of its terms.
  PowerSums(Engine& engine, const SignalFormat& format, const FrameOptions& options, bool holds_max = false);

  /// The most that it allocates for a stream of so many samples, with what `take` returns.
  static double bytes_for(const Engine& engine, const SignalFormat& format, const FrameOptions& options,
                          std::uint64_t samples);

  FrameTransform& transform() { return transform_; }
  /// [signals, bins]: the sums over the frames that were transformed since the last call.
  Array<double> take();
  /// Adds what `take` gave to a total, which may be empty.
  void merge(Array<double>& total, const Array<double>& more) const;
  /// The mean of Tile::step_power so far, with full scale at 1.
  double step_power(std::size_t signal) const;

 private:
  void add(const Tile& tile);

  std::size_t signals_;
  bool holds_max_;
  FrameTransform transform_;
  /// For each lane and signal; empty until a tile comes.
  std::vector<Array<double>> sums_;
  std::vector<double> step_sums_;
};

/// The powers of a clip, [frames, channels], as one frame. They are [signals, bins].
Array<double> clip_power(Engine& engine, SignalFormat format, const Array<double>& clip,
                         FrameOptions options);

/// The most that clip_power allocates for a clip of so many samples, with that clip itself.
double clip_power_bytes(const Engine& engine, const SignalFormat& format, std::size_t samples,
                        FrameOptions options);

/// sums += values * factor. Empty sums take the shape of the values.
void add_scaled(Array<double>& sums, const Array<double>& values, double factor = 1);

}  // namespace phasor
