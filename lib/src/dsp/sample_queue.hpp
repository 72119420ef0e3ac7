#pragma once

#include <cstdint>
#include <span>

#include "core/faintness.hpp"
#include "dsp/stream_buffer.hpp"
#include "phasor/signal.hpp"

namespace phasor {

/// A StreamBuffer of checked samples, for measurements. They are kept as they came, so that the thread that
/// feeds it only copies, and the threads that read it convert what they need into their own caches.
class SampleQueue {
 public:
  explicit SampleQueue(const SignalFormat& format)
      : channels_(format.channels), fits_single_(format.fits_single), kept_(ElementType::int16, channels_) {}

  /// What it takes to hold so many frames.
  static double bytes_for(const SignalFormat& format, double frames);

  /// The frames of the stream so far.
  std::uint64_t end() const { return kept_.end(); }
  /// Whether single precision would round the samples.
  bool is_wide() const { return kept_.type() == ElementType::float64; }
  const Faintness& faintness() const { return faintness_; }

  /// Takes `count` frames of `block` from `first` on. NaN and infinity throw ErrorKind::input.
  void append(const ArrayView& block, std::size_t first, std::size_t count);
  /// Forgets the frames before `position`, which may lie ahead.
  void drop_before(std::uint64_t position) { kept_.drop_before(position); }

  /// Writes `count` samples of a channel from `position` on, with zeros beyond the ends of the stream. A
  /// complex Sample takes both of two channels. Values whose squares would not fit a float are scaled by a
  /// power of two; the result is the factor that undoes it.
  template <class Sample>
  double read(std::size_t channel, std::int64_t position, std::size_t count, Sample* out) const;

  /// Where the same samples lie, if `read` would only copy them. Otherwise null.
  template <class Sample>
  const Sample* in_place(std::int64_t position, std::size_t count) const;

 private:
  template <class Real>
  bool is_extreme(std::span<const Real> values) const;
  template <class T>
  void check_from(std::uint64_t position);

  std::size_t channels_;
  bool fits_single_;
  StreamBuffer kept_;
  bool has_huge_values_ = false;
  Faintness faintness_;
};

}  // namespace phasor
