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

std::size_t silence_block(const SignalFormat& format) {
  return static_cast<std::size_t>(
      std::clamp(std::round(format.rate * silence_block_s), 1.0, longest_silence_block));
}

std::size_t census_batch(const SignalFormat& format) {
  constexpr std::size_t samples_as_large_as_a_tally = 32;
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

SampleCensus::SampleCensus(Engine& engine, const SignalFormat& format, const StatsOptions& options)
    : engine_(engine),
      format_(format),
      options_(options),
      block_(silence_block(format)),
      batch_(census_batch(format)),
      queue_(format),
      totals_(format.channels) {}

template <class T>
SampleCensus::Tally SampleCensus::tally(std::span<const T> samples, double gain) const {
  Tally tally{samples.size()};
  const T* values = samples.data();
  tally.sum = gain * sum_in_lanes(samples.size(), [values](std::size_t i) { return values[i]; });
  tally.squares =
      square(gain) * sum_in_lanes(samples.size(), [values](std::size_t i) { return square(values[i]); });
  tally.peak = std::abs(gain) * combined_in_lanes(
                                    samples.size(), T{0}, [&](std::size_t i) { return std::abs(samples[i]); },
                                    [](T most, T size) { return most > size ? most : size; });
  if (tally.peak < std::min(-options_.lowest, options_.highest)) {
    tally.first = {0, samples.size()};
    return tally;
  }
  Run run;
  for (const T sample : samples) {
    const int end = sample * gain >= options_.highest ? 1 : sample * gain <= options_.lowest ? -1 : 0;
    if (end != run.end && run.length > 0) {
      if (tally.first.length > 0) tally.clipped_between += run.clipped();
      if (tally.first.length == 0) tally.first = run;
      run.length = 0;
    }
    run = {end, run.length + 1};
  }
  (tally.first.length == 0 ? tally.first : tally.last) = run;
  return tally;
}

template <class T>
void SampleCensus::tally_blocks(std::vector<Tally>& tallies) {
  engine_.pool().for_ranges(
      tallies.size(), ThreadPool::grain_for(block_), [&](std::size_t begin, std::size_t end) {
        Array<T> samples(Shape{std::min<std::uint64_t>(block_, queue_.end() - counted_)});
        for (std::size_t index = begin; index < end; ++index) {
          const std::uint64_t position = counted_ + index / format_.channels * block_;
          const std::size_t count = std::min<std::uint64_t>(block_, queue_.end() - position);
          const double gain = queue_.read(index % format_.channels, static_cast<std::int64_t>(position),
                                          count, samples.data());
          with_wide_vectors([&] {
            tallies[index] = tally(std::span<const T>(samples.data(), count), gain / format_.full_scale);
          });
        }
      });
}

void SampleCensus::count_waiting() {
  std::vector<Tally> tallies(divide_up(queue_.end() - counted_, block_) * format_.channels);
  queue_.is_wide() ? tally_blocks<double>(tallies) : tally_blocks<float>(tallies);
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    const Tally& tally = tallies[index];
    Totals& totals = totals_[index % format_.channels];
    totals.all.peak = std::max(totals.all.peak, tally.peak);
    totals.all.sum += tally.sum;
    totals.all.squares += tally.squares;
    if (2 * tally.squares < silent_power * static_cast<double>(tally.samples))
      totals.silent_samples += tally.samples;
    const auto start_run = [&](const Run& run) {
      totals.all.clipped_between += std::exchange(totals.open_run, run).clipped();
    };
    if (tally.first.end != totals.open_run.end) start_run({tally.first.end});
    totals.open_run.length += tally.first.length;
    totals.all.clipped_between += tally.clipped_between;
    if (tally.last.length > 0) start_run(tally.last);
  }
  counted_ = queue_.end();
  queue_.drop_before(counted_);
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
  for (const Totals& totals : totals_) {
    stats.push_back({.peak = totals.all.peak,
                     .power = 2 * totals.all.squares / samples,
                     .mean = totals.all.sum / samples,
                     .clipped = totals.all.clipped_between + totals.open_run.clipped(),
                     .silent_s = static_cast<double>(totals.silent_samples) / format_.rate});
  }
  return stats;
}

}  // namespace phasor
