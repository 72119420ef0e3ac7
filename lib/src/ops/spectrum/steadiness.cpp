#include "ops/spectrum/steadiness.hpp"

#include <tuple>
#include <utility>

#include "core/numeric.hpp"

namespace phasor {
namespace {

/// A tone's power over this many cycles is the same wherever they start, to within 2%.
constexpr double cycles_per_group = 4;
/// The power of noise over this many samples stays within the burst ratio of its lowest values.
constexpr double least_group_samples = 128;
constexpr double burst_ratio = 3;
/// The tone is at its full level in the loudest groups, and has nothing with it in the cleanest of those.
constexpr double loud_share = 0.05;
constexpr double clean_share = 0.05;
/// A level that is further than this share from the full one has changed for certain.
constexpr double abrupt_level_share = 0.2;
/// The median step between neighbours is about one standard deviation of the levels.
constexpr double steady_level_steps = 6;
/// What the rounding of the sums leaves of the tone's power.
constexpr double notch_rounding_share = 1e-13;
constexpr double level_rounding_share = 1e-6;
/// A fade is complete only a little way into the stretch that looks steady.
constexpr std::size_t groups_per_trimmed = 20;

}  // namespace

void ToneHistory::Sums::merge(const Sums& later) {
  samples += later.samples;
  neighbours += later.neighbours;
  sample_squares += later.sample_squares;
  products += later.products;
  neighbour_squares += later.neighbour_squares;
}

void ToneHistory::add(std::span<const double> samples) {
  for (; seen_ < latest_.size() && !samples.empty(); samples = samples.subspan(1)) {
    if (seen_ == 0) origin_ = samples.front();
    latest_[seen_++] = samples.front() - origin_;
  }
  while (!samples.empty()) {
    const std::size_t count = std::min<std::uint64_t>(samples.size(), sums_.room());
    Sums sums;
    auto [before, middle] = latest_;
    for (const double sample : samples.first(count)) {
      const double both = before + (sample - origin_);
      sums.merge({middle, both, square(middle), middle * both, square(both)});
      before = std::exchange(middle, sample - origin_);
    }
    latest_ = {before, middle};
    sums_.add(count, [&](std::span<Sums> row) { row[0].merge(sums); });
    samples = samples.subspan(count);
  }
}

std::optional<ToneHistory::SteadyPart> ToneHistory::steady_part(double frequency) const {
  // Near half the rate the samples beat as slowly as a low tone does.
  const double period =
      1 / std::max(std::min(frequency, 0.5 - frequency), 1 / static_cast<double>(sums_.steps() + 1));
  const std::size_t rows =
      divide_up(static_cast<std::size_t>(std::max(cycles_per_group * period, least_group_samples)),
                sums_.steps_per_row());
  const std::uint64_t length = rows * sums_.steps_per_row();
  const std::size_t groups = sums_.steps() / length;
  if (groups < 2) return std::nullopt;

  const double factor = 2 * std::cos(2 * pi * frequency);
  std::vector<double> levels;
  std::vector<double> misses;
  for (std::size_t group = 0; group < groups; ++group) {
    Sums all;
    const bool is_last = group + 1 == groups;
    for (std::size_t row = group * rows; row < (is_last ? sums_.rows() : (group + 1) * rows); ++row)
      all.merge(sums_.row(row)[0]);
    const auto count = static_cast<double>(is_last ? sums_.steps() - group * length : length);
    levels.push_back(all.sample_squares / count - square(all.samples / count));
    misses.push_back(
        (all.neighbour_squares - 2 * factor * all.products + square(factor) * all.sample_squares) / count -
        square((all.neighbours - factor * all.samples) / count));
  }

  // Silence leaves as little as the tone does, so the level has to choose the groups first.
  const double loud = percentile(levels, 1 - loud_share);
  std::vector<std::size_t> sounding;
  for (std::size_t group = 0; group < groups; ++group) {
    if (levels[group] >= (1 - abrupt_level_share) * loud) sounding.push_back(group);
  }
  if (sounding.empty()) return std::nullopt;
  const auto among_sounding = [&](double fraction, const auto& value) {
    std::vector<double> values(sounding.size());
    std::ranges::transform(sounding, values.begin(), value);
    return percentile(std::move(values), fraction);
  };
  const double clean = std::max(among_sounding(clean_share, [&](std::size_t i) { return misses[i]; }),
                                notch_rounding_share * loud);
  std::erase_if(sounding, [&](std::size_t i) { return misses[i] > burst_ratio * clean; });
  const double full = among_sounding(0.5, [&](std::size_t i) { return levels[i]; });
  const double step =
      among_sounding(0.5, [&](std::size_t i) { return std::abs(levels[i] - levels[i > 0 ? i - 1 : 1]); });
  const double tolerance = steady_level_steps * step + level_rounding_share * full;

  bool has_event = false;
  double burst_energy = 0;
  std::size_t best_run = 0;
  std::size_t best_end = 0;
  for (std::size_t group = 0, run = 0; group < groups; ++group) {
    const bool is_burst = misses[group] > burst_ratio * clean;
    const double change = std::abs(levels[group] - full);
    if (is_burst)
      burst_energy += (misses[group] - clean) * static_cast<double>(length) / (2 + square(factor));
    const bool is_abrupt = change > std::max(tolerance, abrupt_level_share * full);
    if (is_abrupt)
      burst_energy +=
          square(std::sqrt(std::max(0.0, levels[group])) - std::sqrt(full)) * static_cast<double>(length);
    has_event = has_event || is_burst || is_abrupt;
    run = is_burst || change > tolerance ? 0 : run + 1;
    if (run > best_run) std::tie(best_run, best_end) = std::pair(run, group + 1);
  }
  if (!has_event || best_run == 0) return std::nullopt;
  const std::size_t trim = best_run > 2 ? divide_up(best_run, groups_per_trimmed) : 0;
  return SteadyPart{(best_end - best_run + trim) * length, (best_run - 2 * trim) * length, burst_energy};
}

}  // namespace phasor
