#pragma once

#include <vector>

#include "phasor/array.hpp"
#include "phasor/axis.hpp"
#include "phasor/engine.hpp"
#include "phasor/units.hpp"

/// How fine a detail an image holds.
namespace phasor {

struct ResolutionOptions {
  PixelSize pixel = {};
  /// Hears where the images do not fit the method.
  Notify notify = {};
};

/// The Fourier ring correlation, up to the Nyquist frequency.
struct RingCorrelation {
  /// Below this, the two images no longer count as showing the same detail.
  static constexpr double threshold = 1.0 / 7;

  Axis frequencies;
  std::vector<double> correlation;
  std::vector<double> smoothed;
  /// The period at which `smoothed` first falls below the threshold. NaN if it never does.
  double resolution = 0;
};

/// For two 2-D images of one scene and size, with independent noise.
RingCorrelation ring_correlation(Engine& engine, const ArrayView& a, const ArrayView& b,
                                 const ResolutionOptions& options = {});

/// The modulation transfer function across an edge, up to one cycle a pixel.
struct EdgeMtf {
  Axis frequencies;
  std::vector<double> mtf;
  /// The frequencies at which it first falls below 0.5 and 0.1. NaN where it does not.
  double mtf50 = 0;
  double mtf10 = 0;
  /// Of the direction across the edge, in [0, 180): 0 is a vertical edge.
  double angle_deg = 0;
};

/// By the slanted-edge method of ISO 12233, for a 2-D image whose values are in proportion to the light.
/// Throws ErrorKind::input unless it shows a single straight edge.
EdgeMtf slanted_edge_mtf(Engine& engine, const ArrayView& image, const ResolutionOptions& options = {});

/// The most that either allocates for images of this size.
double bytes_needed(const Engine& engine, const ResolutionOptions& options, std::size_t height,
                    std::size_t width);

}  // namespace phasor

namespace phasor::codes {
/// The image shows no single straight edge, or more than that edge.
inline constexpr Code not_one_edge{"not_one_edge"};
/// The two images are out of register.
inline constexpr Code out_of_register{"out_of_register"};
}  // namespace phasor::codes
