#pragma once

#include "core/numeric.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor {

/// A padded length from `least` on, for a single row: a long one is fastest if it also fills whole vectors.
inline std::size_t quick_length(std::size_t least) {
  constexpr std::size_t factor = 64;
  return least > factor * factor ? factor * fast_length(divide_up(least, factor)) : fast_length(least);
}

/// The tables and scratch of the plan for a row of `length` samples of this size. A length with a large prime
/// factor is padded to more than twice as many complex values.
inline double plan_bytes(std::size_t length, std::size_t sample_size) {
  constexpr double least = 1 << 18;
  const bool is_smooth = length > (std::size_t{1} << 48) || fast_length(length) == length;
  return least + (is_smooth ? 2.5 : 20) * static_cast<double>(length) * static_cast<double>(sample_size);
}

}  // namespace phasor
