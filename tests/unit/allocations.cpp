#include "support/allocations.hpp"

#include <atomic>
#include <cstdlib>
#include <new>
#include <string>

#include "phasor/memory.hpp"
#include "support/testing.hpp"

namespace {
std::atomic<std::size_t> calls_of_new{0};
}

// AddressSanitizer has its own operators, and the plain build does the counting.
#ifndef PHASOR_SANITIZE
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++calls_of_new;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

TEST_CASE("Allocations are counted") {
  std::string text;
  REQUIRE(phasor::testing::allocations_in([&] { text.resize(1000); }) == 1);
}
#endif

std::size_t phasor::testing::allocations_in(FunctionRef<void()> work) {
  const std::size_t before = calls_of_new;
  set_memory_limit(1);
  const bool refused = failure_of(work).has_value();
  set_memory_limit(0);
  return calls_of_new - before + (refused ? 1 : 0);
}

bool phasor::testing::fits_in(double bytes, FunctionRef<void()> work) {
  // What exists is the smallest limit that is not exceeded, which bisection finds.
  std::size_t too_low = 0;
  for (std::size_t step = std::size_t{1} << 30; step > 0; step /= 2) {
    set_memory_limit(too_low + step);
    if (failure_of([] { require_memory(0); })) too_low += step;
  }
  set_memory_limit(too_low + 1 + static_cast<std::size_t>(bytes));
  const auto failure = failure_of(work);
  set_memory_limit(0);
  REQUIRE(failure.value_or(ErrorKind::too_large) == ErrorKind::too_large);
  return !failure;
}
