#pragma once

#include <span>
#include <vector>

#include "dsp/sample_queue.hpp"
#include "phasor/signal_stats.hpp"

namespace phasor {

/// The figures of ChannelStats that are counted from the samples themselves.
class SampleCensus {
 public:
  SampleCensus(Engine& engine, const SignalFormat& format, const StatsOptions& options);

  static double bytes_for(const SignalFormat& format, std::uint64_t samples);

  void add(const ArrayView& block);
  std::vector<ChannelStats> finish();

 private:
  /// Consecutive samples at one end of the range.
  struct Run {
    int end = 0;
    std::uint64_t length = 0;

    std::uint64_t clipped() const { return end != 0 && length >= 3 ? length : 0; }
  };

  /// Of one channel of a block of 50 ms.
  struct Tally {
    std::size_t samples = 0;
    double peak = 0;
    double sum = 0;
    double squares = 0;
    /// The runs that touch the block's ends may go on in its neighbours. `last` is empty if `first` fills it.
    Run first = {};
    Run last = {};
    std::uint64_t clipped_between = 0;
  };

  struct Totals {
    Tally all;
    std::uint64_t silent_samples = 0;
    Run open_run;
  };

  template <class T>
  Tally tally(std::span<const T> samples, double gain) const;
  template <class T>
  void tally_blocks(std::vector<Tally>& tallies);
  void count_waiting();

  Engine& engine_;
  SignalFormat format_;
  StatsOptions options_;
  std::size_t block_;
  std::size_t batch_;
  SampleQueue queue_;
  std::uint64_t counted_ = 0;
  std::vector<Totals> totals_;
};

}  // namespace phasor
