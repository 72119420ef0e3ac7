#pragma once

#include <vector>

#include "phasor/render/figure.hpp"

namespace phasor::render {

/// The outline of a stream of any length, in bounded memory.
class Waveform {
 public:
  explicit Waveform(std::size_t channels) : extremes_(channels) {}

  /// A block is [frames, channels].
  void add(const ArrayView& block);
  Figure figure(double rate) const;

 private:
  /// For each channel, the lowest and then the highest sample of each stretch.
  std::vector<std::vector<double>> extremes_;
  std::uint64_t stretch_ = 1;
  std::uint64_t frames_ = 0;
};

}  // namespace phasor::render
