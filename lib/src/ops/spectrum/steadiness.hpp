#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "phasor/array.hpp"

namespace phasor {

/// How the level of each channel of a stream went over time, in bounded memory.
class LevelHistory {
 public:
  struct Stretch {
    std::uint64_t first;
    std::uint64_t count;
  };

  explicit LevelHistory(std::size_t channels) : channels_(channels), origins_(channels) {}

  /// `frames` is [frames, channels].
  void add(const Array<double>& frames);
  /// The longest stretch at a channel's full level, or nothing if it never sinks far below that. Levels are
  /// taken over at least `shortest` samples.
  std::optional<Stretch> steady_part(std::size_t channel, double shortest) const;

 private:
  struct Cell {
    double sum = 0;
    double squares = 0;
  };

  std::size_t channels_;
  /// Each channel's first sample, which is taken from the others so that an offset costs no precision.
  std::vector<double> origins_;
  /// [cells, channels]. When they fill up, neighbours merge.
  std::vector<Cell> cells_;
  std::uint64_t cell_length_ = 16;
  std::uint64_t samples_ = 0;
};

}  // namespace phasor
