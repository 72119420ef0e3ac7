#pragma once

#include <cstddef>
#include <cstdint>

#include "phasor/axis.hpp"
#include "phasor/error.hpp"

namespace phasor {

/// What the blocks of a stream hold. They are [frames, channels], of any real type. Blocks of float64 and of
/// 32-bit integers are analysed in double precision, and the others in single.
struct SignalFormat {
  std::size_t channels = 1;
  double rate = 1;
  /// The value that stands for 1, such as 32768 for 16-bit samples, which then need no converting.
  double full_scale = 1;
  /// The two channels are the parts of one complex signal, whose spectrum is two-sided.
  bool is_iq = false;
  /// What a complex signal's frequency 0 stands for.
  double centre_hz = 0;
  /// The samples of the recording that came before the first block, for times.
  std::uint64_t first_sample = 0;
  /// The samples have at most 24 bits, so single precision holds them whatever their type.
  bool fits_single = false;

  /// The spectra that the channels give.
  std::size_t signals() const { return is_iq ? 1 : channels; }
  /// The bins of a transform of `length` samples, in rising order.
  Axis frequencies(std::size_t length) const {
    const Sampling sampling{rate};
    return is_iq ? sampling.centred_spectrum(length, centre_hz) : sampling.half_spectrum(length);
  }
};

/// What is taken out of each frame before its window, as in scipy.signal.detrend.
enum class Detrend { none, mean, linear };

}  // namespace phasor

namespace phasor::codes {
/// A frame holds too few cycles of something.
inline constexpr Code too_slow_for_frame{"too_slow_for_frame"};
/// No bin lies between the limits of frequency.
inline constexpr Code empty_frequency_range{"empty_frequency_range"};
/// The operation is for real signals.
inline constexpr Code complex_signal{"complex_signal"};
}  // namespace phasor::codes
