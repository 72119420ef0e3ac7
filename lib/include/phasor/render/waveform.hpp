#pragma once

#include <memory>
#include <vector>

#include "phasor/render/figure.hpp"

namespace phasor::render {

/// The outline of a stream of any length, in bounded memory.
class Waveform {
 public:
  explicit Waveform(std::size_t channels);
  Waveform(const Waveform& other);
  Waveform& operator=(const Waveform& other);
  ~Waveform();

  /// A block is [frames, channels].
  void add(const ArrayView& block);
  Figure figure(double rate) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace phasor::render
