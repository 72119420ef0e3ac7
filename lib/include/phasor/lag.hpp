#pragma once

#include <cstdint>
#include <limits>

#include "phasor/array.hpp"
#include "phasor/bindings.hpp"
#include "phasor/engine.hpp"
#include "phasor/image_lag.hpp"

namespace phasor {

/// Confidence is 1 less the strength of the second-best match over that of the best. Below this, the
/// inputs are unrelated or another answer is nearly as good.
inline constexpr double doubtful_confidence = 0.35;

/// What a holds at its sample t, b holds at t + samples + t * drift_ppm / 1e6, counted at a's rate.
struct AudioLag {
  double samples = 0;
  int polarity = 1;
  double confidence = 0;
  double drift_ppm = 0;
};
template <>
inline constexpr auto bound_fields<AudioLag> =
    std::tuple{&AudioLag::samples, &AudioLag::polarity, &AudioLag::confidence};

struct AudioLagOptions {
  /// In a's samples.
  double max_lag = std::numeric_limits<double>::infinity();
  /// The rate of b over that of a.
  double rate_ratio = 1;
  /// Also measures how fast the lag grows, up to most_drift_ppm. The confidence is then that of the match
  /// once the drift has been taken out.
  bool drift = false;
  /// Superseded by `notify`.
  Notify warn = {};
  /// Hears that the match is doubtful, that the lag does not hold throughout, or that the drift could not be
  /// measured.
  Notify notify = {};
  /// For the times in messages: a's rate, or 0 to count samples, and the samples of the recording before a.
  double rate = 0;
  std::uint64_t first_sample = 0;
};

/// Twice the 0.1% by which video rates differ. Quartz clocks stay within about 100 ppm.
inline constexpr double most_drift_ppm = 2000;

/// How far b is behind a, by GCC-PHAT. Each is [samples], or [channels, samples], which are mixed.
AudioLag measure_audio_lag(Engine& engine, const ArrayView& a, const ArrayView& b,
                           const AudioLagOptions& options);

/// The memory that measure_audio_lag needs for float32 signals of these shapes. Other types are first copied,
/// at 4 bytes a frame. A faint match takes more where there is more, and warns if it stays doubtful for lack
/// of it. align_audio then needs only what it returns.
double bytes_needed(const Engine& engine, const AudioLagOptions& options, const Shape& a, const Shape& b);

/// Moves b, [samples] or [channels, samples], onto a signal of `length` samples that it lags behind, with the
/// polarity put right and zeros where b has nothing. The result is float32 if that holds b's type, or else
/// float64. A whole lag at one rate copies the samples; anything else is within -100 dB up to 0.45 of the
/// lower rate.
AnyArray align_audio(Engine& engine, const ArrayView& b, const AudioLag& lag, std::size_t length,
                     double rate_ratio = 1);

}  // namespace phasor

namespace phasor::codes {
/// The confidence of a lag between signals is under doubtful_confidence.
inline constexpr Code doubtful_audio_lag{"doubtful_audio_lag"};
/// The same, although drift was allowed for.
inline constexpr Code doubtful_despite_drift{"doubtful_despite_drift"};
/// Several parts of the signals each match at another lag.
inline constexpr Code lag_keeps_changing{"lag_keeps_changing"};
/// The lag differs on the two sides of a place. Facts: time, with its unit, of that place in a.
inline constexpr Code lag_jumps{"lag_jumps"};
}  // namespace phasor::codes

#include "phasor/legacy/lag.hpp"
