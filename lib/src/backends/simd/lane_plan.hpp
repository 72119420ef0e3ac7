#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <memory>
#include <vector>

#include "phasor/array.hpp"

namespace phasor::simd {

/// Merges `radix` finished transforms of length `span`, which lie end to end.
template <class T>
struct Pass {
  std::size_t radix;
  std::size_t span;
  /// radix - 1 factors for each position after the first.
  std::vector<std::complex<T>> twiddles;
};

/// A complex transform that runs in every SIMD lane at once, by decimation in time (Cooley and Tukey, 1965).
/// An element of its work buffer is a vector of real parts and then one of imaginary parts.
template <class T>
struct LanePlan {
  explicit LanePlan(std::size_t n);

  /// The elements of work buffer that one transform needs. It is odd, to spread buffers over the cache's
  /// sets.
  std::size_t work_size() const { return (padded ? padded->length : length) | 1; }

  std::size_t length;
  /// Where input j goes in the work buffer. The result comes out in order.
  std::vector<std::uint32_t> slots;
  /// At least two, so that the first can read the input and the last can write the output. A pass of radix 1
  /// only copies.
  std::vector<Pass<T>> passes;
  /// exp(-πik/length) / 2, for real rows of twice the length.
  std::vector<std::complex<T>> half_roots;

  /// Bluestein's algorithm runs between two passes of radix 1 when the length has a prime factor above 7.
  std::unique_ptr<LanePlan> padded;
  Array<std::complex<T>> chirp;
  /// In the order of padded->slots.
  Array<std::complex<T>> chirp_spectrum;
};

/// One short line cut into a slice for each lane. It is a fold whose height is the number of lanes, so that
/// its first half fits the registers.
template <class T>
struct Slicing {
  Slicing(std::size_t n, std::size_t lanes);

  LanePlan<T> slice;
  /// An element of twiddle factors for each element of the slice.
  Array<T> turns;
  /// slice.slots, for the forward and the inverse transform.
  std::array<std::vector<std::uint32_t>, 2> slots;
};

/// One line folded into a matrix, whose columns fill the lanes: they are transformed, turned by twiddle
/// factors and transposed, and the new columns are transformed (Bailey's four steps, 1990). Between the
/// halves, the matrix lies in strips one vector wide, each a run of across.length elements.
template <class T>
struct Fold {
  Fold(std::size_t height, std::size_t width, std::size_t lanes);

  LanePlan<T> down;
  LanePlan<T> across;
  /// The factor for element j of strip s is lane_turns[j] times strip_turns[s][j]. One table of them all
  /// would crowd the cache.
  Array<T> lane_turns;
  Array<std::complex<T>> strip_turns;
};

/// Which of the interleaved numbers in two vectors a lane gets when they are split into real and imaginary
/// parts. The shuffles stay within 128 bits, where they are cheapest.
template <class T>
constexpr std::size_t number_in_lane(std::size_t lane, std::size_t lanes) {
  constexpr std::size_t half = 8 / sizeof(T);
  return lane / half % 2 * (lanes / 2) + lane / (2 * half) * half + lane % half;
}

}  // namespace phasor::simd
