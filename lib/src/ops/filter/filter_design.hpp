#pragma once

#include <vector>

#include "phasor/filter.hpp"

namespace phasor {

/// In cycles per sample.
struct FilterBand {
  double low;
  double high;
};

/// Cut-offs and notches as one symmetric filter: the product of Kaiser-windowed band-stop filters. It is
/// worked out bin by bin, so the cost follows the widths of the bands and not their number.
class FilterDesign {
 public:
  FilterDesign(const AudioFilterOptions& options, double rate);

  bool is_empty() const { return stops_.empty(); }
  /// How many samples on either side reach an output sample.
  std::size_t reach() const { return reach_; }
  /// Where each notched tone may lie.
  const std::vector<FilterBand>& hums() const { return hums_; }

  /// The gain of each bin of a real transform of `length` samples.
  Array<float> gains(std::size_t length) const;
  /// The 2 * reach() + 1 taps.
  Array<float> taps(Engine& engine) const;
  /// The most memory that `taps` holds at once.
  double bytes_for_taps() const;

 private:
  class Flank;
  struct Stop {
    FilterBand band;
    const Flank* flank;
    double half_length;
  };

  /// Bands whose flanks are `transition` wide and do not overlap each other.
  void add_stage(const std::vector<FilterBand>& bands, double transition, const Flank& flank);
  void add_notch(double frequency, std::size_t harmonics, double width);
  std::size_t design_length() const;

  std::vector<Stop> stops_;
  std::vector<FilterBand> hums_;
  double half_length_sum_ = 0;
  double half_length_squares_ = 0;
  std::size_t reach_ = 0;
};

}  // namespace phasor
