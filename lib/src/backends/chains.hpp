#pragma once

#include <memory>
#include <span>

#include "backends/backend.hpp"

namespace phasor {

enum class Part;

/// A forward transform, a gain for each bin, and the inverse transform, all unscaled.
class GainChain {
 public:
  virtual ~GainChain() = default;

  /// Writes [count, height, width]. `out` does not overlap what `rows` reads.
  virtual void apply(const RowSource<float>& rows, float* out) = 0;
};

/// A window, as a weight for each row of a plane and one for each column. Both are empty for no window.
struct PlaneWindow {
  std::span<const float> down = {};
  std::span<const float> across = {};
};

/// A constant that was taken out of each plane to spare the transform's precision. It goes back in as
/// levels[plane] * down[y] * across[x], for the bin [y, x]. All are empty for none.
struct Pedestal {
  std::span<const float> levels = {};
  std::span<const Complex> down = {};
  std::span<const Complex> across = {};
};

/// Richardson-Lucy iterations on one plane, with circular convolutions (*). A negative pixel was not
/// observed.
///   misfit = observed < 0 ? 0 : observed / max(psf * estimate, floor) - 1
///   estimate = max(estimate (1 + weight (flipped psf * misfit)), floor)
struct LucyIterations {
  std::size_t height = 0;
  std::size_t width = 0;
  /// The spectrum of the PSF, centred on [0, 0] and divided by the size of the plane.
  const Complex* transfer = nullptr;
  /// One for each pixel.
  const float* weight = nullptr;
  float floor = 0;
  std::size_t count = 0;
};

/// Several steps in one call, for a back end whose memory lies across a bus: what is between the steps stays
/// there. A plane that does not fit the device gives false or null, and the caller takes the steps one by
/// one.
class Chains {
 public:
  virtual ~Chains() = default;

  /// Writes a part of each bin, [count, height, bins]. Also false if a bin is not finite.
  virtual bool forward_part(const Planes& planes, const RowSource<float>& rows, const PlaneWindow& window,
                            Part part, float* out, const Pedestal& pedestal = {}) = 0;
  /// `gains` is [height, bins], real or complex, and serves every plane. It is copied.
  virtual std::unique_ptr<GainChain> gain_chain(const Planes& planes, const ArrayView& gains) = 0;
  /// `estimate` holds the first guess, and receives the result.
  virtual bool richardson_lucy(const LucyIterations& iterations, const float* observed, float* estimate) = 0;
};

}  // namespace phasor
