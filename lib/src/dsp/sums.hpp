#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>

namespace phasor {

/// Combines term(0) to term(count - 1) in several running results, which the compiler can keep in vectors.
/// The order is fixed, so the rounding is too. `start` must not change a value that it is combined with.
template <class T, class Term, class Combine>
T combined_in_lanes(std::size_t count, T start, const Term& term, const Combine& combine) {
  constexpr std::size_t lanes = 64 / sizeof(T);
  std::array<T, lanes> running;
  running.fill(start);
  const std::size_t whole = count - count % lanes;
  for (std::size_t i = 0; i < whole; i += lanes) {
    // Unrolled early, the loop would no longer be seen as one vector operation.
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < lanes; ++lane) running[lane] = combine(running[lane], term(i + lane));
  }
  for (std::size_t i = whole; i < count; ++i) start = combine(start, term(i));
  for (const T& value : running) start = combine(start, value);
  return start;
}

/// term(0) + ... + term(count - 1). The lanes have the terms' type, and the sum has double precision.
template <class Term>
auto sum_in_lanes(std::size_t count, const Term& term) {
  using Value = std::remove_cvref_t<decltype(term(0))>;
  if constexpr (std::is_same_v<Value, float>) {
    constexpr std::size_t block = 1024;  // short enough for a float to keep six digits
    double total = 0;
    for (std::size_t first = 0; first < count; first += block) {
      const auto in_block = [&](std::size_t i) { return term(first + i); };
      total += combined_in_lanes(std::min(block, count - first), 0.0F, in_block, std::plus{});
    }
    return total;
  } else {
    return combined_in_lanes(count, Value{}, term, std::plus{});
  }
}

}  // namespace phasor
