#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "phasor/array.hpp"
#include "phasor/delay_line.hpp"
#include "phasor/error.hpp"
#include "phasor/stream.hpp"

namespace phasor {

struct DelayOptions {
  /// In samples: one for all channels, or one each. Negative advances; a fraction interpolates.
  std::vector<double> by = {0};
  /// Lengthens the output by the longest delay.
  bool tail = false;
  /// The axis of an array that moves. A negative one counts from the end.
  int axis = -1;
  /// The array is a picture. A fraction then takes a short kernel and mirrors the borders, so that neither
  /// they nor edges ring.
  bool is_picture = false;
  /// The first axis holds a picture's channels, and `axis` does not count it.
  bool has_colour_axis = false;
  /// The most frames that a stream will get, if that is known. A far longer delay then costs no more than
  /// they do, but the stream has no state.
  std::optional<std::uint64_t> most_frames = {};

  /// Whether any delay has a fraction.
  bool interpolates() const;
  /// The frames that `tail` adds and that a state holds: the longest delay, rounded up, or 0.
  std::size_t longest() const;
};

/// A time as a delay in samples. Unless `keeps_fraction`, it is rounded, and `notify` hears if that changed
/// it.
double delay_in_samples(double seconds, double rate, bool keeps_fraction, const Notify& notify = {});

/// Whether samples other than zero were pushed out.
struct DelayLosses {
  bool at_start = false;
  bool at_end = false;
};

/// Any delay on a stream; the output lines up with the input. Fractional delays need float64 blocks, and are
/// within -100 dB up to 0.45 of the sample rate. latency() is 0 for whole delays that are not negative, the
/// size of the largest advance, and up to 39 frames more for a fraction.
class StreamDelay : public StreamProcessor {
 public:
  static std::unique_ptr<StreamDelay> create(ElementType type, std::size_t channels,
                                             const DelayOptions& options);
  /// The most memory that such a delay allocates, apart from a copy of a block and what `state` returns.
  static double bytes_needed(ElementType type, std::size_t channels, const DelayOptions& options);

  /// As in Delay; only for whole delays that are not negative.
  virtual AnyArray state() const = 0;
  virtual void restore(const ArrayView& state) = 0;
  /// Complete after `finish`.
  virtual DelayLosses losses() const = 0;
};

struct Delayed {
  AnyArray values;
  DelayLosses losses;
};

/// Delays one axis; several delays go to the entries of the first of the other axes. The type stays, except
/// that a fractional delay gives float64 or complex128. `state`, of delay_state_shape() and the input's type,
/// supplies the samples that come in first, and receives those still pending.
Delayed delay(const ArrayView& input, const DelayOptions& options, AnyArray* state = nullptr);

/// The most memory that `delay` allocates for such an input, with what it returns.
double bytes_needed(const DelayOptions& options, ElementType type, const Shape& input);

/// The axes of `input` that do not move, and then the longest delay.
Shape delay_state_shape(const Shape& input, const DelayOptions& options);

}  // namespace phasor

namespace phasor::codes {
/// A time was rounded to whole samples.
inline constexpr Code delay_rounded{"delay_rounded"};
/// A delay was given as a time, but the samples have no rate.
inline constexpr Code time_without_rate{"time_without_rate"};
}  // namespace phasor::codes
