#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "phasor/engine.hpp"
#include "phasor/error.hpp"
#include "phasor/image_filter.hpp"
#include "phasor/signal.hpp"
#include "phasor/stream.hpp"
#include "phasor/units.hpp"

namespace phasor {

/// Frequencies are in hertz. A cut-off is the -6 dB point, and 0 leaves it out.
struct AudioFilterOptions {
  double lowpass = 0;
  double highpass = 0;
  /// Each is 60 dB deep within 0.5%, and flat to 0.5 dB beyond 10%.
  std::vector<double> notches = {};
  /// Notches the multiples too, up to this one.
  std::size_t harmonics = 1;
  /// Unless 0, the distance between the -6 dB points of every notch. A notch is then 60 dB deep within a
  /// tenth of this from its centre, and flat to 0.1 dB beyond all of it.
  double notch_width = 0;
  /// An impulse response, [taps] or [channels, taps], to convolve with after the rest. Its first tap is at
  /// time 0, and silence comes before the stream. It is copied.
  ArrayView kernel = {};
  /// Lengthens the output until the kernel has rung out, by one frame less than its taps.
  bool tail = false;
  /// Emits output as early as possible, instead of gathering work for every thread. The bytes are the same.
  bool live = false;
  /// Superseded by bytes_needed.
  std::optional<std::uint64_t> expected_frames = {};
  /// The input value that comes out as 1, such as 32768 for 16-bit samples, which then need no converting.
  double full_scale = 1;

  /// The frames by which the output is longer than the input.
  std::size_t added_frames() const;
};

/// Cut-offs and notches have zero phase, and take the signal as mirrored beyond its ends. The filter emits
/// float32 blocks that add up to the input's length. Its bytes depend on neither the threads nor the sizes of
/// the blocks. The engine must outlive it.
std::unique_ptr<StreamProcessor> make_audio_filter(Engine& engine, std::size_t channels, double rate,
                                                   const AudioFilterOptions& options);

/// The most memory that make_audio_filter's filter allocates for a stream of so many frames, or else for a
/// long one.
double bytes_needed(const Engine& engine, const AudioFilterOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames = {});

/// Filters a whole signal, [samples] or [channels, samples].
Array<float> filter_audio(Engine& engine, const ArrayView& signal, double rate, AudioFilterOptions options);

}  // namespace phasor
