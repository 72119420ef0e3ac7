#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "phasor/array.hpp"
#include "phasor/axis.hpp"
#include "phasor/engine.hpp"
#include "phasor/signal.hpp"
#include "phasor/window.hpp"

namespace phasor {

struct ResponseOptions {
  /// Frames overlap by half. A shorter clip is one frame.
  std::size_t frame = 8192;
  Taper window = Window::hann;
  /// The samples by which b is moved back first. Without it, they are measured.
  std::optional<std::int64_t> latency = {};
  /// Also finds the impulse response, for which both signals are held in memory.
  bool impulse = false;
  /// The rate of b, if it is not a's. b is then resampled.
  double rate_of_b = 0;
  /// Superseded by bytes_needed.
  std::uint64_t expected_samples = 0;
  /// Of a and of b, as the subjects of errors.
  std::array<std::string, 2> names = {};
  /// Hears of the latency that was measured, and why the result may not be what it seems.
  Notify notify = {};
  /// Superseded by `notify`.
  Notify warn = {};
  /// Measures the difference between the two clocks, and takes it out of b. Both signals are then held in
  /// memory.
  bool drift = false;
  /// Above 0, the spectra are averaged over 1 / this of an octave around each bin. The gain is then that of
  /// their power, so that echoes do not cancel.
  double smooth_per_octave = 0;
};

/// What turned a signal a into a signal b. The vectors have a value for each frequency, and leave the latency
/// out.
struct Response {
  double rate = 0;
  Axis frequencies;
  /// The cross-spectrum over a's spectrum: the estimator H1, which noise in b does not bias.
  std::vector<double> gain_db;
  /// Above -180, and up to 180.
  std::vector<double> phase_deg;
  /// The share of b's power that a explains, from 0 to 1.
  std::vector<double> coherence;
  std::vector<double> group_delay_ms;
  std::int64_t latency = 0;
  /// The frames that were averaged.
  std::uint64_t frames = 0;
  /// With the latency, until it has sunk into the noise and for at least a frame.
  Array<float> impulse;
  /// The time of its first tap, in samples: 0, or less if b comes before a.
  std::int64_t impulse_start = 0;
  /// As in the options.
  double smoothed_per_octave = 0;
  /// Only with smoothing: the mean of the bins' own coherences, which echoes do not lower.
  std::vector<double> mean_coherence = {};
};

/// `a` and `b` are [samples].
Response measure_response(Engine& engine, const ArrayView& a, const ArrayView& b, double rate,
                          const ResponseOptions& options = {});

/// Gives a stream's next block, which need last only until the next call, or an empty one at the end.
using BlockSource = std::function<ArrayView()>;

/// The same for two streams of one channel, in memory that does not grow with their length. The latency is
/// sought in the first half minute where they match, so it can be up to about half of that.
Response measure_streamed_response(Engine& engine, const BlockSource& a, const BlockSource& b, double rate,
                                   const ResponseOptions& options = {});
/// The same for one stream of [frames, 2].
Response measure_streamed_response(Engine& engine, const BlockSource& a_and_b, double rate,
                                   const ResponseOptions& options = {});

/// The most memory that measure_streamed_response allocates, where A has this format's rate, and the two
/// streams have so many frames on average.
double bytes_needed(const Engine& engine, const ResponseOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames = {});

}  // namespace phasor

namespace phasor::codes {
/// A latency was measured and taken out.
inline constexpr Code latency_taken_out{"latency_taken_out"};
/// The signals match at no latency that was tried.
inline constexpr Code no_latency_found{"no_latency_found"};
/// The latency is so long that the signals do not overlap.
inline constexpr Code latency_beyond_end{"latency_beyond_end"};
/// So few frames were averaged that the coherence is high whatever the signals are.
inline constexpr Code few_response_frames{"few_response_frames"};
/// Part of the impulse response lies before time 0, and is left out.
inline constexpr Code response_before_zero{"response_before_zero"};
/// The parts of the recording give different responses.
inline constexpr Code response_changes{"response_changes"};
/// The same, although drift was allowed for.
inline constexpr Code response_changes_despite_drift{"response_changes_despite_drift"};
/// Longer frames give another gain. Facts: frame, that longer one, and samples, of all that was averaged.
inline constexpr Code response_outlasts_frame{"response_outlasts_frame"};
}  // namespace phasor::codes
