#pragma once

#include "ops/spectrum/sample_census.hpp"

namespace phasor {

/// The parts of a complex signal are measured as two channels.
inline SignalFormat as_real(SignalFormat format) {
  format.is_iq = false;
  return format;
}

/// The figures of ChannelStats that need no spectrum, with the trend taken out of the peak and the power.
class LevelMeter {
 public:
  LevelMeter(Engine& engine, const SignalFormat& format, const StatsOptions& options);

  void add(const ArrayView& block);
  std::vector<ChannelStats> finish();

 private:
  /// Of one channel's samples less the first, which keeps a large offset from drowning the rest.
  struct TrendSums {
    double first = 0;
    double sum = 0;
    double squares = 0;
    /// Of each times its position.
    double moment = 0;
    double lowest = 0;
    double highest = 0;
  };

  ThreadPool& pool_;
  SignalFormat format_;
  Detrend detrend_;
  SampleCensus census_;
  std::vector<TrendSums> trends_;
  std::uint64_t samples_ = 0;
};

}  // namespace phasor
