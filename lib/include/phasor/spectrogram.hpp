#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "phasor/levels.hpp"
#include "phasor/rfft2d.hpp"
#include "phasor/signal.hpp"
#include "phasor/stream.hpp"

namespace phasor {

/// What the rows of a SpectrogramStream hold. All but `tones` are float32.
enum class RowValues {
  power,           ///< relative to a full-scale sine
  decibels,        ///< the same in dBFS
  rms,             ///< the same as the RMS of a tone
  librosa_mel,     ///< 10 log10 of librosa.feature.melspectrogram, floored at -100
  tensorflow_mel,  ///< ln(1e-6 + |tf.signal.stft| times linear_to_mel_weight_matrix)
  tones,  ///< float64 pairs of a frequency and a power, the strongest first; NaN where there are fewer
};

constexpr bool is_mel(RowValues values) {
  return values == RowValues::librosa_mel || values == RowValues::tensorflow_mel;
}

struct SpectrogramOptions {
  /// Mel rows cover the frames that their model takes, whatever `whole_frames` says.
  Framing framing = {1024, 256};
  Taper window = Window::hann;
  RowValues values = RowValues::decibels;
  /// The mel bands, or the tones, in a row.
  std::size_t count = 1;
  /// These bound the mel bands and the tones.
  double min_hz = -std::numeric_limits<double>::infinity();
  double max_hz = std::numeric_limits<double>::infinity();
  /// Superseded by `notify`.
  Notify warn = {};
  /// Hears of mel bands that hold no bin.
  Notify notify = {};
  Detrend detrend = Detrend::none;
  Weighting weighting = Weighting::none;
};

/// Turns a stream into a row for each frame, in bounded memory. It emits [frames, channels, width].
class SpectrogramStream : public StreamProcessor {
 public:
  /// Emits the rows of all whole frames now, for a live stream. The values are the same.
  virtual void flush(const Emit& emit) = 0;

  /// Lets a row hold the highest values of up to `frames` frames, which is all that a picture of a long
  /// stream needs. It applies from the next block that is emitted, and never to mel bands or tones.
  virtual void allow_merging(std::size_t frames) = 0;
  /// The frames in each row of the latest block, a power of two. Its last row may have fewer.
  virtual std::size_t frames_per_row() const = 0;

  virtual const SignalFormat& format() const = 0;
  virtual const SpectrogramOptions& options() const = 0;
  virtual std::uint64_t samples() const = 0;
  /// The centres of the frames so far.
  virtual Axis times() const = 0;
  /// Of a row's bins, or the centres of its mel bands.
  virtual const std::vector<double>& frequencies() const = 0;
};

std::unique_ptr<SpectrogramStream> make_spectrogram(Engine& engine, const SignalFormat& format,
                                                    const SpectrogramOptions& options = {});

/// The most memory that a SpectrogramStream allocates for a stream of so many frames, or else for a long one.
double bytes_needed(const Engine& engine, const SpectrogramOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames = {});

}  // namespace phasor

namespace phasor::codes {
/// The signal is shorter than a frame, where that cannot be padded.
inline constexpr Code frame_too_long{"frame_too_long"};
/// Some mel bands are narrower than a bin.
inline constexpr Code empty_mel_bands{"empty_mel_bands"};
}  // namespace phasor::codes
