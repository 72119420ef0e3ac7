#pragma once

#include <vector>

#include "ops/fft/planes.hpp"
#include "phasor/lag.hpp"

/// The two stages of find_image_lag.
namespace phasor::registration {

using Phasor = std::complex<double>;

/// Where two images overlap along one axis, when the second is `shift` further on.
struct Overlap {
  Overlap(std::size_t size_a, std::size_t size_b, std::ptrdiff_t shift)
      : in_a(std::max<std::ptrdiff_t>(0, -shift)),
        in_b(std::max<std::ptrdiff_t>(0, shift)),
        length(in_a < size_a && in_b < size_b ? std::min(size_a - in_a, size_b - in_b) : 0) {}

  std::size_t in_a;
  std::size_t in_b;
  std::size_t length;
};

struct Region {
  const ArrayView& image;
  std::size_t top;
  std::size_t left;
};

/// The spectrum of a region, less its weighted mean, through a separable window and padded to `plane`.
Array<Complex> windowed_spectrum(Engine& engine, const Region& region, const std::vector<double>& down,
                                 const std::vector<double>& across, const Planes& plane);

/// The best shift in whole pixels, and the confidence in it.
ImageLag search(Engine& engine, const ArrayView& a, const ArrayView& b, double max_lag);

/// Moves a shift to the nearby fraction of a pixel that fits best.
void refine(Engine& engine, const ArrayView& a, const ArrayView& b, ImageLag& lag);

}  // namespace phasor::registration
