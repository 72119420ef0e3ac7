#pragma once

#include <vector>

#include "ops/registration/motion.hpp"

namespace phasor::registration {

/// A window that fades over a quarter at each border, and is moved by a fraction of a pixel.
class TileWindow {
 public:
  TileWindow(std::size_t height, std::size_t width, Point offset)
      : down_(height, offset.imag()), across_(width, offset.real()) {}

  /// Writes the tile through the window, less the plane that fits it. An even slope looks the same at any
  /// shift, and would only leak into the bins that do tell.
  void apply(const float* tile, float* out, std::size_t out_stride) const;

 private:
  struct Profile {
    Profile(std::size_t length, double offset);

    std::vector<float> weights;
    /// From the weights' centre.
    std::vector<float> places;
    double total = 0;
    /// The weighted sum of the squared places; 1 for a single pixel, which has no slope.
    double spread = 0;
  };

  Profile down_;
  Profile across_;
};

}  // namespace phasor::registration
