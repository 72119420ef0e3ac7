#pragma once

#include <vector>

#include "ops/registration/motion.hpp"
#include "phasor/fft.hpp"

namespace phasor::registration {

/// A motion that lines two images up to within a pixel or so.
struct Match {
  Motion motion = {};
  /// In standard deviations of unrelated images' correlation: this motion's, the best other one's, and what
  /// the best of all that were tried reaches by chance.
  double score = 0;
  double rival = 0;
  double chance = 1;
  /// It comes from the normalised cross-correlation, in whole pixels.
  bool is_placement = false;
  Point rival_shift = 0;

  double confidence() const {
    return score > std::max(rival, chance) ? 1 - std::max(rival, chance) / score : 0;
  }
};

struct Peak {
  Point shift;
  double score;
  /// Another peak within this distance is the same match.
  double lobe;
};

/// About the largest of `count` independent normal values.
double chance_score(double count);

/// The shifts that may be considered.
struct ShiftLimit {
  double reach;
  Point centre = 0;

  bool allows(Point shift) const { return longer_axis(shift - centre) <= std::ceil(reach); }
};

/// What becomes of gradients that are far above the usual ones.
enum class StrongEdges { clipped, dropped };

/// Phase correlation (Kuglin and Hines, "The phase correlation image alignment method", 1975) of images whose
/// gradients are clipped. Clipping limits what a few pixels can weigh, such as lettering or a field stop, and
/// whitening limits what a few frequencies can, such as shading, banding or a colour mosaic.
class PhaseCorrelation {
 public:
  PhaseCorrelation(Engine& engine, std::size_t least_height, std::size_t least_width);

  const Shape& shape() const { return surface_.shape(); }
  /// The spectrum of the image padded with zeros, with all but the weakest bins at a magnitude of 1.
  Array<Complex> phases(const Array<float>& image, StrongEdges edges = StrongEdges::clipped);
  /// The correlation at each shift, by the frequencies up to about `bandwidth` cycles per pixel. Negative
  /// shifts wrap around. It lasts until the next call.
  const Array<float>& correlate(const Array<Complex>& a, const Array<Complex>& b, double bandwidth);

 private:
  ThreadPool& pool_;
  Array<float> surface_;
  RealFft<float> fft_;
  Array<Complex> product_;
  /// The gains of the last bandwidth.
  double bandwidth_ = 0;
  std::vector<float> down_;
  std::vector<float> across_;
};

/// What a shift leaves unexplained of two images' correlation. Strong edges are left out, since a field
/// stop's would drown a faint scene.
struct Residual {
  /// From -1 to 1: how well the phases of the large shapes agree.
  double agreement = 0;
  /// One scene's correlation is symmetric about its shift, whatever the blur or the noise. So the highest
  /// peak of the odd part is a second motion.
  Match other;
};

/// Whether one image fits within the other, and has at most half of its area.
bool is_patch_pair(const Shape& a, const Shape& b);
/// Between images of like size, a small overlap is sought only among this many shifts or fewer.
inline constexpr std::size_t most_overlap_shifts = 1 << 18;

/// Finds the shift from one image to others of a given size.
class ShiftSearch {
 public:
  ShiftSearch(Engine& engine, Array<float> a, std::size_t height_b, std::size_t width_b);

  /// A search from b itself, if there is one, spares a transform.
  Match match_phases(const Array<float>& b, const ShiftLimit& limit, const ShiftSearch* from_b = nullptr);
  /// The same, but where that leaves a doubt, a patch or a small overlap is also sought by normalised
  /// correlation.
  Match find(const Array<float>& b, const ShiftLimit& limit, const ShiftSearch* from_b = nullptr);
  Residual residual(const Array<float>& b, Point shift);

 private:
  /// Adds the peaks of a surface, in units of `rms`.
  void add_peaks(const Array<float>& surface, double rms, double bandwidth, const Shape& shape_b,
                 const ShiftLimit& limit, std::vector<Peak>& peaks) const;

  Engine& engine_;
  Array<float> a_;
  PhaseCorrelation correlation_;
  Array<Complex> phases_;
  /// Without strong edges. They are made when they are first needed.
  Array<Complex> faint_phases_;
};

/// Whether two images of one size differ by more than a slight motion, and noise that is independent from
/// pixel to pixel.
bool differ_in_shapes(ThreadPool& pool, const Pixels& first, const Pixels& second, const Motion& motion);

/// Matches at the likeliest angles and scales, the best first, from a sweep over all of them on copies whose
/// shorter side is about `side` pixels.
std::vector<Match> turned_matches(Engine& engine, const Pixels& a, const Pixels& b, std::size_t side,
                                  double max_lag);

}  // namespace phasor::registration
