#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace phasor {

enum class Window { none, hann, hamming, blackman, blackman_harris, flattop, kaiser };

/// A window with its parameter. It converts to and from Window, so either goes wherever a window is wanted.
struct Taper {
  /// Side lobes 155 dB down, which is below the noise of 24-bit samples.
  static constexpr double usual_beta = 20;
  /// Beyond this the side lobes are under the rounding of double precision, and only the main lobe grows.
  static constexpr double highest_beta = 100;

  constexpr Taper(Window its_shape = Window::none, double its_beta = usual_beta)
      : shape(its_shape), beta(its_shape == Window::kaiser ? its_beta : 0) {}
  constexpr operator Window() const { return shape; }
  constexpr bool operator==(const Taper&) const = default;
  constexpr bool operator==(Window other) const { return shape == other; }

  Window shape;
  /// Of the Kaiser window, from 0 to highest_beta. A larger one has lower side lobes and a wider main lobe.
  double beta;
};

/// The periodic window, as scipy.signal.get_window gives it.
std::vector<double> make_window(Taper window, std::size_t length);

/// The window of Vorbis. Where frames of an even length overlap by half, its squares add up to 1.
std::vector<double> power_complementary_window(std::size_t length);

/// How strongly a tone shows `offset` bins away from its frequency, relative to an offset of 0.
double window_response(Taper window, double offset);

/// The bins from a tone to the first zero of its response.
double main_lobe_bins(Taper window);

/// The width in bins of the ideal band that would pass as much noise as one bin does.
double noise_bandwidth_bins(Taper window, std::size_t length);

}  // namespace phasor
