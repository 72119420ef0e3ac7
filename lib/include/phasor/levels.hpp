#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"
#include "phasor/signal.hpp"

namespace phasor {

/// The frequency weightings of IEC 61672-1.
enum class Weighting { none, a, c };

/// What a power at this frequency is multiplied by; 1 at 1 kHz.
double weighting_gain(Weighting weighting, double hertz);

/// Turns powers relative to a full-scale sine into the levels that people read.
struct LevelScale {
  /// Multiplies the samples.
  double gain = 1;
  /// With a unit, levels are linear RMS in it. Without one, they are decibels.
  std::string unit = {};
  /// The gain comes from a calibrator, so the decibels are sound pressure levels.
  bool is_spl = false;
  /// Powers are relative to a complex tone, whose mean square is twice that of a sine.
  bool is_iq = false;

  bool is_linear() const { return !unit.empty(); }
  double level(double power) const;
  /// In decibels, or in the unit squared, per hertz.
  double density(double power_per_hz) const;
};

struct CalibratorOptions {
  /// Those that get a scale, in this order. Empty is all. The others still show where the calibrator was.
  std::vector<std::size_t> channels = {};
  /// Hears the frequency and the level of each tone, and why it may not be a calibrator's.
  Notify notify = {};
};

/// Measures the tone of a sound calibrator. Silence and handling noise around it do not count.
class CalibratorMeter {
 public:
  CalibratorMeter(Engine& engine, const SignalFormat& format, const CalibratorOptions& options = {});
  ~CalibratorMeter();

  void add(const ArrayView& block);
  /// For each channel, the scale on which the tone reads `decibels`. Throws ErrorKind::input if one of them
  /// holds no steady tone.
  std::vector<LevelScale> finish(double decibels);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The most memory that a CalibratorMeter allocates for a stream of so many frames, or else for a long one.
double bytes_needed(const Engine& engine, const CalibratorOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames = {});

}  // namespace phasor

namespace phasor::codes {
/// A channel of a calibrator's recording holds no steady tone.
inline constexpr Code no_calibration_tone{"no_calibration_tone"};
/// A channel of a calibrator's recording holds only what leaked from another.
inline constexpr Code leaked_calibration_tone{"leaked_calibration_tone"};
}  // namespace phasor::codes
