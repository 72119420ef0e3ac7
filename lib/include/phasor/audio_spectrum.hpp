#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "phasor/bindings.hpp"
#include "phasor/levels.hpp"
#include "phasor/rfft2d.hpp"
#include "phasor/signal.hpp"
#include "phasor/units.hpp"

namespace phasor {

struct WelchOptions {
  std::size_t frame = 8192;
  Taper window = Window::hann;
  Detrend detrend = Detrend::none;
  /// 0 overlaps the frames by half.
  std::size_t hop = 0;
  /// Uses double precision whatever the samples are.
  bool is_precise = false;
  /// Superseded by `notify`.
  Notify warn = {};
  /// So many samples at either end are a filter's ringing, and no cause for a warning.
  std::size_t ringing = 0;
  /// Hears if the samples that the frames fade or drop hold sound that the average lacks.
  Notify notify = {};
  /// Keeps each bin's highest frame in place of the mean.
  bool holds_max = false;
};

struct AudioSpectrum {
  /// [channels, frame / 2 + 1], relative to a full-scale sine. For a complex signal it is [1, frame],
  /// relative to a full-scale complex tone.
  Array<double> power;
  double rate = 0;
  /// As asked for, or the length of a shorter clip.
  std::size_t frame = 0;
  Taper window = Window::hann;
  std::uint64_t samples = 0;
  /// Those that were averaged.
  std::uint64_t frames = 1;
  bool is_iq = false;
  double centre_hz = 0;
  /// It was computed in double precision, so that far weaker tones are told from rounding.
  bool is_precise = false;
  /// See WelchOptions::holds_max.
  bool is_held = false;
  /// See smoothed(). 0 for none.
  double smoothed_per_octave = 0;

  std::size_t channels() const { return power.shape().size() == 2 ? power.shape()[0] : 0; }
  /// Throws ErrorKind::usage if there is no such channel, or `power` does not fit `frame`.
  std::span<const double> channel(std::size_t index) const;
  Axis frequencies() const;
  double bin_hz() const { return rate / static_cast<double>(frame); }
  /// Dividing a power by this gives a density per hertz.
  double noise_bandwidth_hz() const;
};

/// The average of the powers of whole frames (Welch, "The use of fast Fourier transform for the estimation of
/// power spectra", 1967), in bounded memory.
class WelchAverage {
 public:
  WelchAverage(Engine& engine, std::size_t channels, double rate, const WelchOptions& options = {});
  WelchAverage(Engine& engine, const SignalFormat& format, const WelchOptions& options = {});
  ~WelchAverage();
  WelchAverage(const WelchAverage&) = delete;
  WelchAverage& operator=(const WelchAverage&) = delete;

  void add(const ArrayView& block);
  /// For a live view: the average of the frames since the last call, or nothing if none has become whole.
  /// Until the first one has, it is the spectrum of the samples so far. A held spectrum is of all frames.
  std::optional<AudioSpectrum> latest();
  /// Call it once. Throws ErrorKind::input if no sample came.
  AudioSpectrum finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The most memory that a WelchAverage allocates for a stream of so many frames, or else for a long one.
double bytes_needed(const Engine& engine, const WelchOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames = {});

/// Each bin becomes the mean power over 1 / `per_octave` of an octave around it. Tones are then no longer
/// read at their level. Throws ErrorKind::input for a complex signal.
AudioSpectrum smoothed(AudioSpectrum spectrum, double per_octave);

struct AudioPeak {
  std::size_t channel;
  double frequency_hz;
  double level_dbfs;
  /// The same level as a power, which has no floor.
  double power = 0;
};
template <>
inline constexpr auto bound_fields<AudioPeak> =
    std::tuple{&AudioPeak::channel, &AudioPeak::frequency_hz, &AudioPeak::level_dbfs};

struct PeakOptions {
  std::size_t count = 1;
  double min_hz = -std::numeric_limits<double>::infinity();
  double max_hz = std::numeric_limits<double>::infinity();
  /// Applies to the levels, and so to their order.
  Weighting weighting = Weighting::none;
  /// Superseded by `notify`.
  Notify note = {};
  /// Hears if something stronger than the peaks is too slow to be told from drift, and if they are not steady
  /// tones.
  Notify notify = {};
};

/// One channel's strongest tones, interpolated between bins. An offset, a drift and the side lobes of
/// stronger tones do not count.
std::vector<AudioPeak> find_peaks(const AudioSpectrum& spectrum, std::size_t channel,
                                  const PeakOptions& options);

/// The strongest `count` peaks, leaving out those within `apart_hz` of a stronger one.
std::vector<AudioPeak> distinct_tones(std::vector<AudioPeak> peaks, double apart_hz, std::size_t count);

/// The tones that rise well above the noise around them, over all channels and once for each frequency. The
/// strongest come first.
std::vector<AudioPeak> find_clear_tones(const AudioSpectrum& spectrum, const PeakOptions& options);

}  // namespace phasor

namespace phasor::codes {
/// The average lacks sound that came after its last whole frame. Facts: samples, of the whole signal.
inline constexpr Code sound_after_last_frame{"sound_after_last_frame"};
/// The average lacks sound that came where its window is low. Facts: samples, of the whole signal.
inline constexpr Code sound_faded_by_window{"sound_faded_by_window"};
/// The strongest peak is no higher than noise can be.
inline constexpr Code peak_in_noise{"peak_in_noise"};
/// A peak is wider than a steady tone's. Facts: low and high, the frequencies that it spans.
inline constexpr Code wide_peak{"wide_peak"};
}  // namespace phasor::codes

#include "phasor/legacy/audio_spectrum.hpp"
