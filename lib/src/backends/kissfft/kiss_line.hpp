#pragma once

#include "backends/cpu/line.hpp"

namespace phasor {

/// KissFFT at any length, in O(n log n).
template <class T>
cpu::SharedLine<T> make_kiss_line(std::size_t n);

}  // namespace phasor
