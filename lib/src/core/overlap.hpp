#pragma once

#include <functional>
#include <span>

namespace phasor {

/// Whether two spans share a byte.
template <class A, class B>
bool overlap(std::span<A> a, std::span<B> b) {
  const std::less<const void*> before;
  return !a.empty() && !b.empty() && before(a.data(), b.data() + b.size()) &&
         before(b.data(), a.data() + a.size());
}

}  // namespace phasor
