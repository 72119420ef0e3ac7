#pragma once

#include "backends/backend.hpp"
#include "core/numeric.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor {

/// A padded length from `least` on, for a single row: a long one is fastest if it also fills whole vectors.
inline std::size_t quick_length(std::size_t least) {
  constexpr std::size_t factor = 64;
  return least > factor * factor ? factor * fast_length(divide_up(least, factor)) : fast_length(least);
}

/// About the most memory that a real plan takes, for its tables and its threads' scratch. A complex row takes
/// as much as a real one of twice the width.
double plan_bytes(const Planes& planes, std::size_t real_size, std::size_t threads = 1);

}  // namespace phasor
