#include "ops/spectrum/sample_census.hpp"

#include "core/numeric.hpp"
#include "core/thread_pool.hpp"
#include "dsp/sums.hpp"
#include "dsp/wide_vectors.hpp"
#include "phasor/stream.hpp"

namespace phasor {
namespace {

constexpr double silence_block_s = 0.05;
/// -60 dBFS.
constexpr double silent_power = 1e-6;
/// Of all channels together: 32 tasks or more, which still fit the caches.
constexpr std::size_t census_batch_samples = 1 << 19;
/// A longer block, as at a rate of gigahertz, would only cost memory.
constexpr double longest_silence_block = 1 << 20;
/// A shorter block cannot tell an offset from a slow signal.
constexpr std::size_t shortest_block_with_offset = 64;

// Clipping piles samples up at an extreme. A natural crest is a parabola, which spends as long on the
// shoulder, from one to four times the flatness below its top, as it does within the flatness.
constexpr std::size_t shortest_clipped_run = 3;
constexpr double shoulder_depth = 4;
/// Rounding to coarse steps brings a natural crest up to 2.4 times its shoulder.
constexpr std::uint64_t pile_up_ratio = 4;
/// The flatness allows for dither of a step or so to either side, within these shares of the range.
constexpr double flat_steps = 3;
constexpr std::array finest_flatness{1e-3, 1e-2};
constexpr double coarsest_flatness = 0.02;
/// A signal that spends this share of its time at its extremes is a square wave, or pulses.
constexpr double square_wave_share = 0.9;
/// A signal whose finest step is this share of its range has five levels or fewer, and all its tops are flat.
constexpr double few_levels_step = 0.2;

std::size_t silence_block(const SignalFormat& format) {
  return static_cast<std::size_t>(
      std::clamp(std::round(format.rate * silence_block_s), 1.0, longest_silence_block));
}

std::size_t census_batch(const SignalFormat& format) {
  constexpr std::size_t samples_as_large_as_a_tally = 64;
  const std::size_t block = silence_block(format);
  return block *
         divide_up(census_batch_samples / format.channels + 1, std::max(block, samples_as_large_as_a_tally));
}

}  // namespace

double SampleCensus::bytes_for(const SignalFormat& format, std::uint64_t samples) {
  // The threads copy out a block each.
  return 2 * SampleQueue::bytes_for(
                 format, static_cast<double>(std::min<std::uint64_t>(census_batch(format), samples)));
}

/// A block's samples, after the few before it that a run may have started in. Those before the stream are
/// NaN.
template <class T>
class SampleCensus::Block {
 public:
  explicit Block(std::size_t most) : values_(Shape{shortest_clipped_run + most}) {}

  void read(const SampleCensus& census, std::size_t channel, std::uint64_t position, std::size_t count) {
    count_ = count;
    const auto first = static_cast<std::int64_t>(position) - static_cast<std::int64_t>(shortest_clipped_run);
    gain_ = census.queue_.read(channel, first, shortest_clipped_run + count, values_.data()) /
            std::abs(census.format_.full_scale);
    if (first < 0) std::fill_n(values_.data(), -first, std::numeric_limits<T>::quiet_NaN());
  }

  Tally tally(const std::array<double, 2>& limits) const {
    const T* x = samples();
    const T* before = x - 1;
    Tally tally{count_};
    tally.sum = gain_ * sum_in_lanes(count_, [x](std::size_t i) { return x[i]; });
    tally.squares = square(gain_) * sum_in_lanes(count_, [x](std::size_t i) { return square(x[i]); });
    tally.repeats = count_where([=](std::size_t i) { return x[i] == before[i]; });
    tally.finest_step = -gain_ * highest([=](std::size_t i) {
      const T step = std::abs(x[i] - before[i]);
      return step > 0 ? -step : -std::numeric_limits<T>::infinity();
    });
    for (std::size_t side = 0; side < limits.size(); ++side) {
      tally.sides[side].extreme =
          gain_ * highest([x, sign = sign_of(side)](std::size_t i) { return sign * x[i]; });
      if (tally.sides[side].extreme >= limits[side])
        tally.sides[side].at_limit = in_runs_from(side, limits[side]);
    }
    const auto count = static_cast<double>(count_);
    const double offset = count_ >= shortest_block_with_offset ? square(tally.sum) / count : 0;
    const double rounding = 8 * std::numeric_limits<T>::epsilon() * offset;
    if (2 * (tally.squares - offset + rounding) < silent_power * count) tally.silent_samples = count_;
    return tally;
  }

  Pile pile(std::size_t side, double extreme, double flatness) const {
    const std::uint64_t near = from(side, extreme - flatness);
    return {near, near > 0 ? in_runs_from(side, extreme - flatness) : 0,
            from(side, extreme - shoulder_depth * flatness) - near};
  }

 private:
  static T sign_of(std::size_t side) { return side == 0 ? 1 : -1; }
  const T* samples() const { return values_.data() + shortest_clipped_run; }

  template <class Value>
  T highest(const Value& value) const {
    return combined_in_lanes(count_, -std::numeric_limits<T>::infinity(), value,
                             [](T most, T other) { return most > other ? most : other; });
  }
  template <class Weight>
  std::uint32_t count_where(const Weight& weight) const {
    return sum_in_lanes(count_, [&](std::size_t i) { return static_cast<std::uint32_t>(weight(i)); });
  }

  std::uint32_t from(std::size_t side, double level) const {
    return count_where([x = samples(), sign = sign_of(side), least = static_cast<T>(level / gain_)](
                           std::size_t i) { return sign * x[i] >= least; });
  }

  /// The third sample of a run counts for the first two as well.
  std::uint32_t in_runs_from(std::size_t side, double level) const {
    const auto reaches = [x = values_.data(), sign = sign_of(side), least = static_cast<T>(level / gain_)](
                             std::size_t i) { return static_cast<std::uint32_t>(sign * x[i] >= least); };
    return count_where([&](std::size_t i) {
      return (reaches(i + 1) & reaches(i + 2) & reaches(i + 3)) * (3 - 2 * reaches(i));
    });
  }

  Array<T> values_;
  std::size_t count_ = 0;
  double gain_ = 1;
};

void SampleCensus::Tally::merge(const Tally& other) {
  samples += other.samples;
  silent_samples += other.silent_samples;
  sum += other.sum;
  squares += other.squares;
  finest_step = std::min(finest_step, other.finest_step);
  repeats += other.repeats;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    sides[i].extreme = std::max(sides[i].extreme, other.sides[i].extreme);
    sides[i].at_limit += other.sides[i].at_limit;
  }
}

void SampleCensus::Tally::add_piles(const Tally& block) {
  for (const std::size_t side : {0, 1}) {
    for (const std::size_t i : {0, 1}) {
      Pile& pile = sides[side].piles[i];
      // What piled up under an earlier extreme is no longer at the top.
      if (sides[side].extreme > pile.extreme + flatness(i)) pile = {.extreme = sides[side].extreme};
      const Pile& more = block.sides[side].piles[i];
      pile.near += more.near;
      pile.in_runs += more.in_runs;
      pile.on_shoulder += more.on_shoulder;
    }
  }
}

double SampleCensus::Tally::flatness(std::size_t pile) const {
  return std::clamp(flat_steps * finest_step, finest_flatness[pile] * range(), coarsest_flatness * range());
}

std::uint64_t SampleCensus::Tally::clipped(std::uint64_t Pile::*counted) const {
  const auto of_both_sides = [&](std::uint64_t Pile::*part) {
    return sides[0].piles.back().*part + sides[1].piles.back().*part;
  };
  const std::uint64_t near = of_both_sides(&Pile::near);
  // With steps that pass over the shoulder, a signal that also rests elsewhere is merely coarse.
  const bool is_coarse = finest_step > few_levels_step * range() ||
                         (finest_step > shoulder_depth * coarsest_flatness * range() && repeats > near);
  const bool is_square = static_cast<double>(near + of_both_sides(&Pile::on_shoulder)) >
                         square_wave_share * static_cast<double>(samples);
  std::uint64_t count = 0;
  for (const Side& side : sides) {
    const auto pile = std::ranges::find_if(side.piles, [&](const Pile& each) {
      return each.*counted >= pile_up_ratio * (each.on_shoulder + 1);
    });
    count += side.at_limit > 0 || pile == side.piles.end() || is_coarse || is_square ? side.at_limit
                                                                                     : (*pile).*counted;
  }
  return count;
}

SampleCensus::SampleCensus(Engine& engine, const SignalFormat& format, const StatsOptions& options)
    : engine_(engine),
      format_(format),
      limits_{options.highest, -options.lowest},
      block_(silence_block(format)),
      batch_(census_batch(format)),
      queue_(format),
      totals_(format.channels) {
  if (format.full_scale < 0) std::swap(limits_[0], limits_[1]);
}

template <class T, class IsWanted, class Use>
void SampleCensus::for_each_block(std::size_t count, const IsWanted& is_wanted, const Use& use) const {
  engine_.pool().for_ranges(count, ThreadPool::grain_for(block_), [&](std::size_t begin, std::size_t end) {
    Block<T> block(std::min<std::uint64_t>(block_, queue_.end() - counted_));
    for (std::size_t index = begin; index < end; ++index) {
      if (!is_wanted(index)) continue;
      const std::uint64_t position = counted_ + index / format_.channels * block_;
      block.read(*this, index % format_.channels, position,
                 std::min<std::uint64_t>(block_, queue_.end() - position));
      with_wide_vectors([&] { use(index, block); });
    }
  });
}

template <class T>
void SampleCensus::count_waiting_as() {
  const std::size_t channels = format_.channels;
  std::vector<Tally> tallies(divide_up(queue_.end() - counted_, block_) * channels);
  for_each_block<T>(
      tallies.size(), [](std::size_t) { return true; },
      [&](std::size_t index, const Block<T>& block) { tallies[index] = block.tally(limits_); });
  for (std::size_t index = 0; index < tallies.size(); ++index)
    totals_[index % channels].merge(tallies[index]);

  // Only the blocks that come near the extremes so far are read again.
  const auto comes_near = [&](std::size_t index) {
    const Tally& total = totals_[index % channels];
    const double reach = shoulder_depth * total.flatness(1);
    return tallies[index].sides[0].extreme >= total.sides[0].extreme - reach ||
           tallies[index].sides[1].extreme >= total.sides[1].extreme - reach;
  };
  for_each_block<T>(tallies.size(), comes_near, [&](std::size_t index, const Block<T>& block) {
    const Tally& total = totals_[index % channels];
    for (const std::size_t side : {0, 1}) {
      for (const std::size_t pile : {0, 1})
        tallies[index].sides[side].piles[pile] =
            block.pile(side, total.sides[side].extreme, total.flatness(pile));
    }
  });
  for (std::size_t index = 0; index < tallies.size(); ++index)
    totals_[index % channels].add_piles(tallies[index]);
}

void SampleCensus::count_waiting() {
  queue_.is_wide() ? count_waiting_as<double>() : count_waiting_as<float>();
  counted_ = queue_.end();
  queue_.drop_before(counted_ - std::min<std::uint64_t>(counted_, shortest_clipped_run));
}

void SampleCensus::add(const ArrayView& block) {
  const std::size_t size = frames_of(block, format_.channels);
  for (std::size_t done = 0; done < size;) {
    const std::size_t count = std::min<std::uint64_t>(counted_ + batch_ - queue_.end(), size - done);
    queue_.append(block, done, count);
    done += count;
    if (queue_.end() == counted_ + batch_) count_waiting();
  }
}

std::vector<ChannelStats> SampleCensus::finish() {
  count_waiting();
  const auto samples = static_cast<double>(std::max<std::uint64_t>(counted_, 1));
  std::vector<ChannelStats> stats;
  stats.reserve(totals_.size());
  for (const Tally& total : totals_) {
    stats.push_back({.peak = std::max({0.0, total.sides[0].extreme, total.sides[1].extreme}),
                     .power = 2 * total.squares / samples,
                     .mean = (format_.full_scale < 0 ? -total.sum : total.sum) / samples,
                     .clipped = total.clipped(&Pile::in_runs),
                     .silent_s = static_cast<double>(total.silent_samples) / format_.rate});
  }
  return stats;
}

}  // namespace phasor
