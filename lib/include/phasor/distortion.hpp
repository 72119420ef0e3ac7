#pragma once

#include <optional>

#include "phasor/audio_spectrum.hpp"

namespace phasor {

struct DistortionOptions {
  /// The highest harmonic that counts; the tone is the first. Those above half the rate are folded back.
  std::size_t harmonics = 10;
  /// These bound the noise, and the search for the tone and for other spurs. Harmonics count anywhere.
  double min_hz = 0;
  double max_hz = std::numeric_limits<double>::infinity();
  /// 0 takes at least a second and at least 65,536 samples.
  std::size_t frame = 0;
  /// By default Kaiser's, with as large a beta as the tone's cycles allow.
  std::optional<Taper> window = {};
  /// Superseded by `notify`.
  Notify warn = {};
  /// Gives the channels their numbers in messages. Empty counts them from 0.
  std::vector<ChannelLabel> labels = {};
  /// Hears of whatever limits the figures.
  Notify notify = {};
  /// False for the numbers of a table, which may be in any unit. Within ±1 they are taken as they are.
  bool is_full_scale_known = true;
  /// Applies to the noise, and so to SNR, SINAD and ENOB.
  Weighting weighting = Weighting::none;
};

/// A tone, a harmonic or a spur. Its power is relative to a full-scale sine.
struct Component {
  double frequency_hz = 0;
  double power = 0;
  /// 1 for the tone, and 0 for a spur that is no harmonic.
  std::size_t harmonic = 0;
};

/// The figures of IEEE Std 1241, from a windowed spectrum. They are held against what a fitted sine leaves
/// of the samples, and that gives the noise where the two differ.
struct Distortion {
  Component tone;
  /// Those that rise above the noise.
  std::vector<Component> harmonics;
  /// The first harmonic that folds onto the tone or the offset, where it cannot be measured, or 0.
  std::size_t hidden_harmonic = 0;
  Component worst_spur;
  /// If no harmonic rises above the noise, this is the noise in their bins, an upper limit.
  double thd_db = 0;
  double snr_db = 0;
  double sinad_db = 0;
  double sfdr_db = 0;
  /// Otherwise enob() is NaN.
  bool has_full_scale = true;

  double level_dbfs() const { return power_to_db(tone.power); }
  double thdn_db() const { return -sinad_db; }
  /// The bits of an ideal converter with this much noise at full scale.
  double enob() const {
    return has_full_scale ? (sinad_db - 1.76 - level_dbfs()) / 6.02
                          : std::numeric_limits<double>::quiet_NaN();
  }
};
template <>
inline constexpr auto bound_fields<Distortion> = std::tuple{
    &Distortion::tone,   &Distortion::harmonics, &Distortion::hidden_harmonic, &Distortion::worst_spur,
    &Distortion::thd_db, &Distortion::snr_db,    &Distortion::sinad_db,        &Distortion::sfdr_db};

struct DistortionReport {
  AudioSpectrum spectrum;
  /// Empty for a channel that holds no tone.
  std::vector<std::optional<Distortion>> channels;
};

/// Measures each channel's strongest tone against all else but the offset, in bounded memory.
class DistortionMeter {
 public:
  DistortionMeter(Engine& engine, const SignalFormat& format, const DistortionOptions& options = {});
  ~DistortionMeter();

  void add(const ArrayView& block);
  /// Call it once. Throws ErrorKind::input if no channel holds a tone, or a tone has too few cycles.
  DistortionReport finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The most memory that a DistortionMeter allocates for a stream of so many frames, or else for a long one.
double bytes_needed(const Engine& engine, const DistortionOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames = {});

}  // namespace phasor

namespace phasor::codes {
/// The tone is interrupted. Facts: start and duration, in seconds, of its longest steady stretch.
inline constexpr Code unsteady_tone{"unsteady_tone"};
/// Hum or drift next to 0 Hz is a good part of the noise. Facts: above, a frequency that is clear of it.
inline constexpr Code noise_near_zero{"noise_near_zero"};
/// The converter's range is not known, or the samples pass it.
inline constexpr Code unknown_full_scale{"unknown_full_scale"};
}  // namespace phasor::codes
