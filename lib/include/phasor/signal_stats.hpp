#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "phasor/levels.hpp"

namespace phasor {

struct StatsOptions {
  /// The ends of the encoding's range, with full scale at 1. A sample at or beyond one may be clipped.
  /// They are infinite where the range is not known.
  double lowest = -1;
  double highest = 1;
  /// Applies to ChannelStats::power alone.
  Weighting weighting = Weighting::none;
  /// Is taken out of the power. With either trend, the peak counts from the mean.
  Detrend detrend = Detrend::none;
};

struct ChannelStats {
  /// The largest size of a sample.
  double peak = 0;
  /// Twice the mean square, so that a full-scale sine has 1.
  double power = 0;
  double mean = 0;
  /// The samples in runs of three or more at one end of the range, or else on flat tops at the record's own
  /// extreme.
  std::uint64_t clipped = 0;
  /// The sum of the blocks of 50 ms whose power, without an offset, is under -60 dB.
  double silent_s = 0;
  /// The cliff that a lossy encoder or an upsampler left, or else half the rate.
  double bandwidth_hz = 0;
  /// The frequency of the mains, or 0 if there is no hum.
  double hum_hz = 0;
};

/// What is wrong with a recording, in bounded memory. The parts of a complex signal are two channels.
class StatsMeter {
 public:
  StatsMeter(Engine& engine, const SignalFormat& format, const StatsOptions& options = {});
  ~StatsMeter();

  void add(const ArrayView& block);
  /// Call it once. A stream with no sample counts as silent.
  std::vector<ChannelStats> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The most memory that a StatsMeter allocates for a stream of so many frames, or else for a long one.
double bytes_needed(const Engine& engine, const StatsOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames = {});

struct IntervalOptions {
  double seconds = 1;
  StatsOptions stats = {};
};

struct IntervalStats {
  double start_s = 0;
  /// The bandwidth and the hum are NaN where the intervals are under 10 s and under 4 million samples.
  std::vector<ChannelStats> channels;
};

/// The same figures for one interval after another, each measured as a recording of its own.
class IntervalMeter {
 public:
  /// Throws ErrorKind::input if an interval is shorter than a sample.
  IntervalMeter(Engine& engine, const SignalFormat& format, const IntervalOptions& options = {});
  ~IntervalMeter();

  /// Returns the intervals that end in this block.
  std::vector<IntervalStats> add(const ArrayView& block);
  /// Returns the last interval, if it has begun and not ended.
  std::vector<IntervalStats> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

double bytes_needed(const Engine& engine, const IntervalOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames = {});

}  // namespace phasor
