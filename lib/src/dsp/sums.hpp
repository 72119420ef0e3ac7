#pragma once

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

/// term(0) + ... + term(count - 1), as a T.
template <class T, class Term>
T sum_in_lanes(std::size_t count, const Term& term) {
  return combined_in_lanes(
      count, T{}, [&](std::size_t i) { return T(term(i)); }, std::plus{});
}

}  // namespace phasor
