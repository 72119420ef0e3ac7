#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "phasor/array.hpp"

namespace phasor::simd {

/// Merges `radix` finished transforms of length `span`, which lie end to end, in place.
struct Pass {
  std::size_t radix;
  std::size_t span;
  /// radix - 1 factors for each position after the first.
  std::vector<Complex> twiddles;
};

/// A complex transform that runs in every SIMD lane at once, by decimation in time. An element of the work
/// buffer is a vector of real parts and then one of imaginary parts.
struct Plan {
  explicit Plan(std::size_t n);

  /// The elements of work buffer that one transform needs.
  std::size_t work_size() const { return length + (padded ? 2 * padded->length : 0); }

  std::size_t length;
  /// Where input j goes in the work buffer. The result comes out in order.
  std::vector<std::uint32_t> slots;
  std::vector<Pass> passes;
  /// exp(-πik/length) / 2, for real rows of twice the length.
  std::vector<Complex> half_roots;

  /// Bluestein's algorithm stands in for the passes when the length has a prime factor above 7.
  std::unique_ptr<Plan> padded;
  Array<Complex> chirp;
  Array<Complex> chirp_spectrum;
};

}  // namespace phasor::simd
