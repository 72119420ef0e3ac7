#pragma once

#include <array>
#include <optional>

#include "core/halving_history.hpp"

namespace phasor {

/// Finds where a channel held nothing but a steady tone, in bounded memory. The tone's frequency need only be
/// known at the end.
class ToneHistory {
 public:
  struct SteadyPart {
    std::uint64_t first;
    std::uint64_t count;
    /// The energy of the clicks, bursts and gaps in the rest.
    double burst_energy;
  };

  void add(std::span<const double> samples);
  /// The longest stretch in which a tone of so many cycles per sample keeps its level and its phase, with no
  /// click. There is none if nothing abrupt happens.
  std::optional<SteadyPart> steady_part(double frequency) const;

 private:
  /// A sine's sample times 2 cos(ω) is the sum of its two neighbours. These sums tell, for any ω, how far
  /// samples miss that.
  struct Sums {
    double samples = 0;
    double neighbours = 0;
    double sample_squares = 0;
    double products = 0;
    double neighbour_squares = 0;

    void merge(const Sums& later);
  };
  static constexpr std::size_t most_rows = 512;
  static constexpr std::size_t shortest_row = 16;

  HalvingHistory<Sums> sums_{1, most_rows, shortest_row};
  /// The first sample, which is taken from the others so that an offset costs no precision.
  double origin_ = 0;
  std::array<double, 2> latest_{};
  std::uint64_t seen_ = 0;
};

}  // namespace phasor
