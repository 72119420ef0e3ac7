#pragma once

#include <cstddef>

namespace phasor {

/// The bytes that this process can still get, by the machine's free memory, its cgroup and its limits.
std::size_t obtainable_memory();

}  // namespace phasor
