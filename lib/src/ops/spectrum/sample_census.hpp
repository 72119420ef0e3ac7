#pragma once

#include <array>
#include <cmath>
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
  /// After `finish`: as ChannelStats::clipped, with the single samples that pile up at an extreme too.
  std::uint64_t piled_up(std::size_t channel) const { return totals_[channel].clipped(&Pile::near); }

 private:
  /// The samples within some flatness of an extreme, those of them in runs, and those on the shoulder below.
  struct Pile {
    std::uint64_t near = 0;
    std::uint64_t in_runs = 0;
    std::uint64_t on_shoulder = 0;
    /// When the count began.
    double extreme = -HUGE_VAL;
  };

  /// The top of a waveform, or its bottom turned over. Full scale is 1.
  struct Side {
    double extreme = -HUGE_VAL;
    /// The samples in runs at or beyond the end of the range.
    std::uint64_t at_limit = 0;
    /// For tops that are exactly flat, and for those with noise on them.
    std::array<Pile, 2> piles = {};
  };

  /// Of one channel of a block of 50 ms, or of the whole stream.
  struct Tally {
    std::uint64_t samples = 0;
    std::uint64_t silent_samples = 0;
    double sum = 0;
    double squares = 0;
    /// The smallest step between two samples that is not 0, and the number of steps that are.
    double finest_step = HUGE_VAL;
    std::uint64_t repeats = 0;
    std::array<Side, 2> sides = {};

    /// All but the piles, which are counted once the extremes are known.
    void merge(const Tally& other);
    void add_piles(const Tally& block);
    double range() const { return sides[0].extreme + sides[1].extreme; }
    /// How far below an extreme a sample may lie, and still be level with it.
    double flatness(std::size_t pile) const;
    /// `counted` is the part of a pile that counts as clipped.
    std::uint64_t clipped(std::uint64_t Pile::*counted) const;
  };

  template <class T>
  class Block;
  /// Calls use(index, block) from several threads, for each waiting block and channel that `is_wanted`.
  template <class T, class IsWanted, class Use>
  void for_each_block(std::size_t count, const IsWanted& is_wanted, const Use& use) const;
  template <class T>
  void count_waiting_as();
  void count_waiting();

  Engine& engine_;
  SignalFormat format_;
  std::array<double, 2> limits_;
  std::size_t block_;
  std::size_t batch_;
  SampleQueue queue_;
  std::uint64_t counted_ = 0;
  std::vector<Tally> totals_;
};

}  // namespace phasor
