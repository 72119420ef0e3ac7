#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "phasor/rfft2d.hpp"
#include "phasor/units.hpp"

namespace phasor {

/// The windowed spectra of a stream's frames, in bounded memory. They come as powers relative to a full-scale
/// sine, so power_to_db gives dBFS.
class ShortTimeSpectra {
 public:
  /// Called for each channel of each frame, in order of time.
  using Receive = std::function<void(std::size_t channel, std::span<const float> power)>;

  ShortTimeSpectra(Engine& engine, std::size_t channels, const Framing& framing, Window window,
                   Receive receive);

  /// A block is [frames, channels], with full scale at 1.
  void add(const ArrayView& block);
  void finish();

  std::uint64_t samples() const { return samples_; }
  std::uint64_t frames() const { return frames_; }
  /// One channel's samples that no frame has consumed yet.
  std::span<const float> waiting(std::size_t channel) const { return {pending_.row(channel), filled_}; }

 private:
  void transform(std::size_t count);

  Engine& engine_;
  Framing framing_;
  Receive receive_;
  std::size_t batch_;
  Array<float> window_;
  Array<float> pending_;
  Array<Complex> bins_;
  Array<float> power_;
  std::size_t filled_ = 0;
  std::size_t to_skip_ = 0;
  std::uint64_t samples_ = 0;
  std::uint64_t frames_ = 0;
};

struct WelchOptions {
  std::size_t frame = 8192;
  Window window = Window::hann;
};

struct AudioSpectrum {
  /// [channels, frame / 2 + 1], relative to a full-scale sine.
  Array<double> power;
  double rate = 0;
  /// As asked for, or the length of a shorter clip.
  std::size_t frame = 0;
  Window window = Window::hann;
  std::uint64_t samples = 0;

  double bin_hz() const { return rate / static_cast<double>(frame); }
  /// Dividing a power by this gives a density per hertz.
  double noise_bandwidth_hz() const;
};

/// Welch's average over whole frames that overlap by half.
class WelchAverage {
 public:
  WelchAverage(Engine& engine, std::size_t channels, double rate, const WelchOptions& options = {});
  WelchAverage(const WelchAverage&) = delete;
  WelchAverage& operator=(const WelchAverage&) = delete;

  void add(const ArrayView& block) { spectra_.add(block); }
  /// Call it once. Throws ErrorKind::input if no sample came.
  AudioSpectrum finish();

 private:
  Engine& engine_;
  AudioSpectrum result_;
  ShortTimeSpectra spectra_;
};

struct AudioPeak {
  std::size_t channel;
  double frequency_hz;
  double level_dbfs;
};

/// One channel's strongest tones, interpolated between bins. Side lobes of stronger tones do not count.
std::vector<AudioPeak> find_peaks(const AudioSpectrum& spectrum, std::size_t channel, std::size_t count,
                                  double min_hz = 0, double max_hz = std::numeric_limits<double>::infinity());

}  // namespace phasor
