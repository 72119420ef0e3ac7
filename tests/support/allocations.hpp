#pragma once

#include <cstddef>

#include "phasor/function_ref.hpp"

namespace phasor::testing {

/// The calls of operator new on all threads while `work` runs. A new Buffer throws.
std::size_t allocations_in(FunctionRef<void()> work);

/// Whether `work` runs when it is allowed `bytes` beyond the Buffers that exist already.
bool fits_in(double bytes, FunctionRef<void()> work);

}  // namespace phasor::testing
