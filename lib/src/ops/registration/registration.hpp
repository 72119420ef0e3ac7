#pragma once

#include <vector>

#include "ops/registration/motion.hpp"
#include "phasor/fft.hpp"

/// The stages of find_image_lag: a search on small copies of the images, and then a fit at each finer size.
namespace phasor::registration {

/// The agreement that the best of many shifts reaches between unrelated images.
inline constexpr double chance_agreement = 4.5;
/// Unrelated photographs reach more, as they share shapes such as horizons. But unlike true matches, even dim
/// ones, they are not close at any scale.
inline constexpr double resemblance_agreement = 7.5;

/// A match this sure ends the search; a lesser one gets a closer look.
inline constexpr double settled_confidence = 0.55;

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

/// A shift in whole pixels that may line the images up.
struct Peak {
  std::ptrdiff_t y;
  std::ptrdiff_t x;
  double height;
  /// How far its lobe reaches.
  std::ptrdiff_t tall = 3;
  std::ptrdiff_t wide = 3;

  bool covers(const Peak& other) const {
    return std::abs(other.y - y) <= tall && std::abs(other.x - x) <= wide;
  }
};

/// Tells whether a shift may be considered.
struct ShiftLimit {
  double reach;
  Point centre = 0;

  bool operator()(std::ptrdiff_t y, std::ptrdiff_t x) const {
    return std::max(std::abs(static_cast<double>(y) - centre.imag()),
                    std::abs(static_cast<double>(x) - centre.real())) <= std::ceil(reach);
  }
};

struct Match {
  Motion motion = {};
  /// The agreement of the images under this motion, under the best other one, and by chance.
  double strength = 0;
  double rival = 0;
  double chance = chance_agreement;
  /// One image is a patch of the other, and this is its best place in whole pixels.
  bool is_placement = false;

  double confidence() const {
    return strength > std::max(rival, chance) ? 1 - std::max(rival, chance) / strength : 0;
  }
};

/// The mean of each block of `factor` by `factor` pixels. A remainder at the bottom and right is left out.
Array<float> binned(ThreadPool& pool, const Pixels& image, std::size_t factor);

/// A real plane of a fixed size, on which images are correlated.
class CorrelationPlane {
 public:
  CorrelationPlane(Engine& engine, std::size_t least_height, std::size_t least_width);

  /// Of the image less its mean, padded with zeros.
  Array<Complex> spectrum(const Array<float>& image);
  /// The same with faded borders, and with all but the weakest bins brought to a magnitude of 1.
  Array<Complex> phases(const Array<float>& image);
  /// Writes the correlation of a with b at each shift, by the frequencies up to about `bandwidth` cycles per
  /// pixel. Negative shifts wrap around.
  void correlate(const Array<Complex>& a, const Array<Complex>& b, double bandwidth, Array<float>& surface);

 private:
  Array<Complex> faded_spectrum(const Array<float>& image, const std::vector<float>& down,
                                const std::vector<float>& across);

  ThreadPool& pool_;
  std::size_t height_;
  std::size_t width_;
  RealFft<float> fft_;
  Array<Complex> product_;
  /// The gains of the last bandwidth.
  double bandwidth_ = 0;
  std::vector<float> down_;
  std::vector<float> across_;
};

/// The shift at an index of a correlation. Indices from b's size on stand for negative ones.
inline std::ptrdiff_t shift_of(std::size_t index, std::size_t size_b, std::size_t length) {
  return static_cast<std::ptrdiff_t>(index < size_b ? index : index - length);
}

/// Student's t of the correlation between the parts that overlap at each shift; 0 where it is negative.
Array<float> normalised_correlation(CorrelationPlane& plane, const Array<float>& a, const Array<float>& b);
/// The correlation at one shift in double precision, which tells near ties in a smooth image apart.
double exact_correlation(const Array<float>& a, const Array<float>& b, const Peak& shift);

struct Agreement {
  /// How far beyond chance the overlapping parts agree, in standard deviations.
  double strength = 0;
  /// At some scale they are much the same.
  bool is_close = false;
};

Agreement agreement(const Array<float>& a, const Array<float>& b, const Peak& shift);

/// Finds the whole-pixel shift from one image to others of a given size.
class ShiftSearch {
 public:
  ShiftSearch(Engine& engine, Array<float> a, std::size_t height_b, std::size_t width_b);

  Match find(const Array<float>& b, const ShiftLimit& limit);

 private:
  ThreadPool& pool_;
  Array<float> a_;
  CorrelationPlane plane_;
  Array<Complex> phases_;
};

/// Likely values of Motion::gain from a to b, from copies whose shorter side is about `side` pixels.
std::vector<Point> likely_gains(Engine& engine, const Pixels& a, const Pixels& b, std::size_t side);

enum class Freedom { shift, similarity };

struct Fit {
  Motion motion;
  /// The standard error in pixels, over the overlap.
  double error = HUGE_VAL;
  /// How far a turn or a change of scale moves the overlap, RMS in pixels; 0 unless it is beyond chance.
  /// Under Freedom::shift this is a first-order estimate of what was not followed.
  double turn = 0;
};

/// Moves a motion that is within a pixel or two to the one that fits best. It looks at no more of the images
/// than it takes to bring the error down to `wanted_error`.
Fit refine(Engine& engine, const Pixels& a, const Pixels& b, const Motion& start, Freedom freedom,
           double wanted_error);

}  // namespace phasor::registration
