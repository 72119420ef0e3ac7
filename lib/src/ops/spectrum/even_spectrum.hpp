#pragma once

#include "ops/spectrum/power_sums.hpp"
#include "phasor/levels.hpp"

namespace phasor {

/// A signal's mean power, shared out among frequencies. The bins of a channel add up to it.
struct PowerShares {
  /// [signals, bins], relative to a full-scale sine.
  Array<double> power;
  Axis frequencies;
  /// The finest detail that is real: a bin, or more for a clip that was padded.
  double resolution_hz = 0;
  bool is_two_sided = false;

  std::span<const double> channel(std::size_t index) const { return {power.row(index), frequencies.count}; }
  /// A bin that an edge cuts is shared in proportion.
  double between(std::size_t channel, double low_hz, double high_hz) const;
  void apply(Weighting weighting);
};

/// A spectrum in which every sample counts alike, unlike Welch's, which favours the middles of its frames and
/// drops the ends of the signal. The squares of its windows add up to 1 (Princen and Bradley's condition),
/// and the two ends, which whole frames cover only in part, are transformed as pieces of their own.
class EvenSpectrum {
 public:
  /// `frame` is rounded up to an even number.
  EvenSpectrum(Engine& engine, const SignalFormat& format, std::size_t frame, Detrend detrend);

  /// The most that it allocates for a stream of so many samples, with what it returns.
  static double bytes_for(const Engine& engine, const SignalFormat& format, std::size_t frame,
                          std::uint64_t samples);

  void add(const ArrayView& block);
  /// Of the samples that are still held, which are up to a frame. Call it after a sample has come.
  PowerShares latest();
  /// Throws ErrorKind::input if no sample came, or if all are below `least` and yet not 0.
  PowerShares finish(double least = Faintness::least_in_squares, bool with_ends = true);

  std::uint64_t samples() const { return samples_; }
  std::size_t frame() const { return 2 * hop_; }

 private:
  enum class Piece { head, tail, clip };

  const std::vector<double>& window();
  /// The spectrum of a clip that is all there is.
  PowerShares shares_of_clip(Array<double> clip);
  /// The energy in each bin of a piece of the signal, through what the frames have left of it.
  Array<double> energy_of(Array<double> piece, Piece kind, std::size_t length);
  PowerShares shares_of(Array<double> energy, std::size_t length, std::uint64_t samples) const;

  Engine& engine_;
  SignalFormat format_;
  std::size_t hop_;
  Detrend detrend_;
  PowerSums sums_;
  std::vector<double> window_;
  /// The first half of the first frame.
  StreamBuffer head_;
  std::uint64_t samples_ = 0;
};

}  // namespace phasor
