#pragma once

#include <span>
#include <vector>

#include "phasor/filter.hpp"

namespace phasor {

/// In cycles per sample.
struct Band {
  double low;
  double high;
};

/// A chain of symmetric FIR filters.
class FilterDesign {
 public:
  FilterDesign(const AudioFilterOptions& options, double rate);

  /// How many samples on either side reach an output sample.
  std::size_t reach() const { return reach_; }

  /// The real gain of each bin of a transform of `length`, which is above twice the reach.
  Array<float> response(Engine& engine, std::size_t length) const;

  /// The reach() samples that plausibly lie beyond an end, nearest first. `inward` runs from that end into
  /// the signal. Hum is carried on in phase, so that it is removed right up to the end; the rest is mirrored.
  std::vector<float> extension(std::vector<float> inward) const;

 private:
  struct Stage {
    std::vector<Band> stops;
    double attenuation_db;
    std::size_t half_length;
  };

  void add_stage(std::vector<Band> stops, double transition, double attenuation_db);
  void add_notch(double frequency, std::size_t harmonics);

  std::vector<Stage> stages_;
  std::vector<Band> hums_;
  std::size_t reach_ = 0;
};

}  // namespace phasor
