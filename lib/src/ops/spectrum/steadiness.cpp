#include "ops/spectrum/steadiness.hpp"

#include <tuple>

#include "core/numeric.hpp"

namespace phasor {
namespace {

constexpr std::size_t most_level_cells = 512;
/// A steady tone's power over a few cycles varies by less than this.
constexpr double steady_level_share = 0.8;

}  // namespace

void LevelHistory::add(const Array<double>& frames) {
  for (std::size_t frame = 0; frame < frames.shape()[0]; ++frame, ++samples_) {
    if (samples_ == 0) std::copy_n(frames.row(0), channels_, origins_.begin());
    if (samples_ == most_level_cells * cell_length_) {
      for (std::size_t i = 0; i < cells_.size() / 2; ++i) {
        const std::size_t first = 2 * i - i % channels_;
        cells_[i] = {cells_[first].sum + cells_[first + channels_].sum,
                     cells_[first].squares + cells_[first + channels_].squares};
      }
      cells_.resize(cells_.size() / 2);
      cell_length_ *= 2;
    }
    if ((samples_ & (cell_length_ - 1)) == 0) cells_.resize(cells_.size() + channels_);
    Cell* open = &cells_[cells_.size() - channels_];
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      const double value = frames.row(frame)[channel] - origins_[channel];
      open[channel].sum += value;
      open[channel].squares += square(value);
    }
  }
}

std::optional<LevelHistory::Stretch> LevelHistory::steady_part(std::size_t channel, double shortest) const {
  const auto group = static_cast<std::size_t>(std::ceil(shortest / static_cast<double>(cell_length_)));
  const std::uint64_t length = group * cell_length_;
  std::vector<double> powers(samples_ / length);
  for (std::size_t i = 0; i < powers.size(); ++i) {
    Cell all;
    for (std::size_t cell = i * group; cell < (i + 1) * group; ++cell) {
      all.sum += cells_[cell * channels_ + channel].sum;
      all.squares += cells_[cell * channels_ + channel].squares;
    }
    powers[i] = all.squares - square(all.sum) / static_cast<double>(length);
  }
  if (powers.empty()) return std::nullopt;
  const double full = percentile(powers, 0.95);
  std::size_t best_end = 0;
  std::size_t best_run = 0;
  for (std::size_t i = 0, run = 0; i < powers.size(); ++i) {
    run = powers[i] >= steady_level_share * full ? run + 1 : 0;
    if (run > best_run) std::tie(best_run, best_end) = std::pair(run, i + 1);
  }
  if (best_run == powers.size()) return std::nullopt;
  // The change may lie a little way into the groups at either end.
  const std::size_t trim = best_run > 2 ? 1 : 0;
  return Stretch{(best_end - best_run + trim) * length, (best_run - 2 * trim) * length};
}

}  // namespace phasor
