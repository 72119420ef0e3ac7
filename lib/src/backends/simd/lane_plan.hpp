#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "phasor/array.hpp"

namespace phasor::simd {

/// The radices that have butterflies of their own. A pass of radix 1 only copies.
using UnrolledRadices = std::index_sequence<1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 13>;
inline constexpr std::size_t largest_unrolled_radix = 13;
/// Those of the lengths from 12 on that have no prime factor above 5. Bluestein's algorithm pads to such a
/// length.
using CommonRadices = std::index_sequence<3, 4, 5, 6, 8, 10>;
/// Larger primes share one butterfly, which works on so many pairs of outputs at once.
inline constexpr std::size_t prime_outputs_at_once = 3;

/// The radices of a length with no prime factor above largest_prime_radix. The first and the last are
/// unrolled.
std::vector<std::size_t> lane_radices(std::size_t n);

/// Merges `radix` finished transforms of length `span`, which lie end to end.
template <class T>
struct Pass {
  std::size_t radix;
  std::size_t span;
  /// radix - 1 factors for each position.
  std::vector<std::complex<T>> twiddles;
  /// For a radix that is not unrolled: its roots, in the order in which the butterfly needs them.
  std::vector<std::complex<T>> prime_roots = {};
};

/// A complex transform that runs in every SIMD lane at once, by decimation in time (Cooley and Tukey, 1965).
/// An element of its work buffer is a vector of real parts and then one of imaginary parts.
template <class T>
struct LanePlan {
  explicit LanePlan(std::size_t n, bool has_smallest_radix_first = false);

  /// The elements of work buffer that one transform needs. It is odd, to spread buffers over the cache's
  /// sets.
  std::size_t work_size() const { return (padded ? padded->length : length) | 1; }

  std::size_t length;
  /// Where input j goes in the work buffer. The result comes out in order.
  std::vector<std::uint32_t> places;
  /// At least two, so that the first can read the input and the last can write the output. Both of those are
  /// unrolled.
  std::vector<Pass<T>> passes;
  /// For real rows of twice the length: (u - 1) / 2 of cpu::RealSplit.
  std::vector<std::complex<T>> split_factors;

  /// Bluestein's algorithm runs between two passes of radix 1 when the length has a prime factor above
  /// largest_prime_radix.
  std::unique_ptr<LanePlan> padded;
  Array<std::complex<T>> chirp;
  /// In the order of padded->places.
  Array<std::complex<T>> chirp_spectrum;
};

/// One short line cut into a slice for each lane. It is a FourStep whose height is the number of lanes, so
/// that its first half fits the registers.
template <class T>
struct Slicing {
  Slicing(std::size_t n, std::size_t lanes);

  LanePlan<T> slice;
  /// An element of twiddle factors for each element of the slice. Where those would crowd the cache, they are
  /// factored: the elements go in groups of half the lanes, and the first group's factors serve them all,
  /// times one element for each group.
  Array<T> twiddles;
  Array<T> group_twiddles;
  /// slice.places, for the forward and the inverse transform.
  std::array<std::vector<std::uint32_t>, 2> places;
};

/// One short real line as a matrix that is a vector wide. Each column has a real transform of its own, of two
/// rows at a time, and a butterfly across the columns then gives a run of bins for every two lanes. A run is
/// written from both ends, since the second half of the butterfly gives the conjugates.
///
/// Even and odd samples are never parts of one complex number, so neither gets the other's rounding errors.
template <class T>
struct Folding {
  Folding(std::size_t samples, std::size_t lanes);

  /// Half as long as a column, and of CommonRadices.
  LanePlan<T> column;
  /// An element for each bin of a column but the last.
  Array<T> twiddles;
};

/// One line as a matrix, whose columns fill the lanes: they are transformed, multiplied by twiddle factors
/// and transposed, and the new columns are transformed (Bailey's four steps, 1990).
template <class T>
struct FourStep {
  FourStep(std::size_t height, std::size_t width, std::size_t lanes);

  LanePlan<T> down;
  LanePlan<T> across;
  /// The factor for element k of the vector of columns v is lane_twiddles[k] times vector_twiddles[v][k]. A
  /// short line has no vector_twiddles, and a run of lane_twiddles for each vector instead.
  Array<T> lane_twiddles;
  Array<std::complex<T>> vector_twiddles;
};

/// Which of the interleaved numbers in two vectors a lane gets when they are split into real and imaginary
/// parts. The shuffles stay within 128 bits, where they are cheapest.
template <class T>
constexpr std::size_t number_in_lane(std::size_t lane, std::size_t lanes) {
  constexpr std::size_t half = 8 / sizeof(T);
  return lane / half % 2 * (lanes / 2) + lane / (2 * half) * half + lane % half;
}

}  // namespace phasor::simd
