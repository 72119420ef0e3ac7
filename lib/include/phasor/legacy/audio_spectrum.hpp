#pragma once

#include "phasor/audio_spectrum.hpp"

namespace phasor {

/// The windowed spectra of a stream's frames, in bounded memory. They come as powers relative to a full-scale
/// sine, so power_to_db gives dBFS. Superseded by make_spectrogram.
class ShortTimeSpectra {
 public:
  /// Called for each channel of each frame, in order of time.
  using Receive = std::function<void(std::size_t channel, std::span<const float> power)>;

  ShortTimeSpectra(Engine& engine, std::size_t channels, const Framing& framing, Taper window,
                   Receive receive);
  ShortTimeSpectra(ShortTimeSpectra&& other) noexcept;
  ~ShortTimeSpectra();

  /// A block is [frames, channels], with full scale at 1.
  void add(const ArrayView& block);
  void finish();

  std::uint64_t samples() const;
  std::uint64_t frames() const;
  /// One channel's samples that no frame has consumed yet.
  std::span<const float> waiting(std::size_t channel) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Superseded by the overload that takes PeakOptions.
inline std::vector<AudioPeak> find_peaks(const AudioSpectrum& spectrum, std::size_t channel,
                                         std::size_t count,
                                         double min_hz = -std::numeric_limits<double>::infinity(),
                                         double max_hz = std::numeric_limits<double>::infinity()) {
  return find_peaks(spectrum, channel, PeakOptions{count, min_hz, max_hz});
}

}  // namespace phasor
