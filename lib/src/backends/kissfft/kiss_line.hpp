#pragma once

#include "backends/line_fft.hpp"

namespace phasor {

/// KissFFT at any length, in O(n log n).
template <class T>
SharedLine<T> make_kiss_line(std::size_t n);

}  // namespace phasor
