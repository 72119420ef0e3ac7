#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace phasor {

enum class Window { none, hann, hamming, blackman, blackman_harris, flattop };

/// The periodic window, as scipy.signal.get_window gives it.
std::vector<double> make_window(Window window, std::size_t length);

/// How strongly a tone shows `offset` bins away from its frequency, relative to an offset of 0.
double window_response(Window window, double offset);

}  // namespace phasor
