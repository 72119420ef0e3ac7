#include "phasor/image_lag.hpp"

#include <algorithm>
#include <cmath>

#include "core/listener.hpp"
#include "core/numeric.hpp"
#include "dsp/spikes.hpp"
#include "ops/fft/planes.hpp"
#include "ops/registration/fit.hpp"
#include "ops/registration/search.hpp"
#include "phasor/lag.hpp"
#include "phasor/text.hpp"

// A search on small copies of the images finds the motion to within a pixel, a fit at each finer size refines
// it, and what the fit leaves unexplained decides whether to doubt it.
namespace phasor::registration {
namespace {

/// A lag that draws no warning puts the pixels within this distance of their places.
constexpr double lag_tolerance = 0.5;
/// One in a hundred errors is larger than this many standard errors of both axes together.
constexpr double error_margin = 2;
/// The best of many chance scores exceeds its usual value by this in about one pair of a thousand.
constexpr double chance_margin = 1;
/// In pixels of the full image.
constexpr double wanted_fit_error = 0.004;
/// The error that binning adds, in a level's own pixels, and that its fit cannot see.
constexpr double binning_error = 0.08;
/// Images of this many pixels are searched in about a millisecond, and a quarter of them is still ample.
constexpr std::size_t coarsest_level_area = 180 * 180;
constexpr std::size_t shortest_level_side = 64;
/// Finer levels than this hold no evidence that a search could need.
constexpr std::size_t largest_searched_area = 1200 * 1200;
/// The sizes at which all angles and scales are tried, until one gives a match.
constexpr std::size_t quick_sweep_side = 64;
constexpr std::size_t thorough_sweep_side = 112;
constexpr std::size_t smallest_turned_side = 32;
/// The sweep's time grows with the larger image's area over the square of the shortest side.
constexpr std::size_t largest_sweep_ratio = 64;
constexpr std::size_t largest_quick_ratio = 8;

/// The part of one image that is to be measured. `copy` holds it, if it is not the whole.
ArrayView measured_part(const ArrayView& image, const std::optional<Rectangle>& region, AnyArray& copy) {
  require_samples(image);
  if (planes_of(image.shape).count > 1 || image.shape.empty())
    throw Error(ErrorKind::input, codes::not_one_image,
                "is " + format_shape(image.shape) + ", not one image");
  ArrayView whole = contiguous(image, copy);
  if (!region) return whole;
  const Planes size = planes_of(image.shape);
  if (region->width == 0 || region->height == 0 || !region->lies_within(size.height, size.width)) {
    throw Error(ErrorKind::input, codes::region_outside,
                "is " + std::to_string(size.width) + " wide and " + std::to_string(size.height) +
                    " high, and the region reaches outside it");
  }
  AnyArray part(image.type, {region->height, region->width});
  const std::size_t bytes = size_of(image.type);
  for (std::size_t y = 0; y < region->height; ++y)
    std::copy_n(whole.bytes() + ((region->y + y) * size.width + region->x) * bytes, region->width * bytes,
                part.bytes() + y * region->width * bytes);
  return copy = std::move(part);
}

Pixels single_image(ThreadPool& pool, const ArrayView& image) {
  // Short integers cannot overflow, vanish or drown in their offset, so they need no scan.
  if (is_integer(image.type) && fits_float32(image.type)) return image;
  return {image, value_range_of(pool, image)};
}

bool can_sweep(const Pixels& a, const Pixels& b, std::size_t largest_ratio) {
  return shortest_side(a, b) >= smallest_turned_side &&
         std::max(a.area(), b.area()) <= largest_ratio * square(shortest_side(a, b));
}

void require_sweepable(const Pixels& a, const Pixels& b) {
  if (can_sweep(a, b, largest_sweep_ratio)) return;
  throw Error(ErrorKind::input,
              "a rotation cannot be measured between " + format_shape({a.height(), a.width()}) + " and " +
                  format_shape({b.height(), b.width()}) + "; every side needs " +
                  std::to_string(smallest_turned_side) + " pixels, and neither image may have over " +
                  std::to_string(largest_sweep_ratio) + " times the square of the shortest side");
}

/// How many pixels are binned along each axis at each level, from 1 upwards.
std::vector<std::size_t> level_factors(const Pixels& a, const Pixels& b) {
  const std::size_t shortest = shortest_side(a, b);
  const std::size_t largest = std::max(a.area(), b.area());
  std::size_t coarsest = 1;
  while (largest / square(coarsest) > coarsest_level_area && shortest / (2 * coarsest) >= shortest_level_side)
    coarsest *= 2;
  // A fit is good to a fraction of its pixel, so every other halving is enough.
  std::vector<std::size_t> factors{1};
  while (factors.back() < coarsest) factors.push_back(std::min(4 * factors.back(), coarsest));
  return factors;
}

/// The last level to search when the coarser ones leave a doubt.
std::size_t finest_searched_level(const Pixels& a, const Pixels& b, const std::vector<std::size_t>& factors) {
  std::size_t level = 0;
  while (level + 1 < factors.size() &&
         std::min(a.area(), b.area()) / square(factors[level]) > largest_searched_area)
    ++level;
  return level;
}

/// The most that the levels and their searches allocate.
double search_bytes(ThreadPool& pool, const Pixels& a, const Pixels& b, bool rotation) {
  // Four spectra and a surface, each a little over its least size, and some more for the coarser levels.
  constexpr double planes = 6.5;
  // The normalised correlation's spectra and scores, and its tables.
  constexpr double overlap_planes = 6;
  // The tiles of a fit or the planes of a sweep, and each thread's share of them.
  constexpr double small_bytes = 1 << 20;
  const std::vector<std::size_t> factors = level_factors(a, b);
  const auto shrink =
      static_cast<double>(square(rotation ? factors.back() : factors[finest_searched_level(a, b, factors)]));
  const double plane =
      static_cast<double>(a.height() + b.height()) * static_cast<double>(a.width() + b.width());
  const auto pixels = static_cast<double>(a.area() + b.area());
  const double copies = factors.size() > 1 ? pixels / static_cast<double>(square(factors[1]) - 1) : 0;
  const double overlap_shifts = is_patch_pair({a.height(), a.width()}, {b.height(), b.width()})
                                    ? plane / shrink
                                    : std::min<double>(plane / square(factors.back()), most_overlap_shifts);
  return sizeof(float) * ((planes * plane + 2 * pixels) / shrink + overlap_planes * overlap_shifts + copies) +
         small_bytes * (1 + pool.size() / 4.0);
}

/// An image with its defects repaired, and its smaller copies. The image's array must outlive it.
class Pyramid {
 public:
  Pyramid(ThreadPool& pool, const Pixels& image, const std::vector<std::size_t>& defects,
          const std::vector<std::size_t>& factors)
      : levels_{without_spikes(image, defects)} {
    for (std::size_t level = 1; level < factors.size(); ++level) {
      copies_.push_back(binned(pool, levels_.back(), factors[level] / factors[level - 1]));
      levels_.emplace_back(copies_.back());
    }
  }

  const Pixels& operator[](std::size_t level) const { return levels_[level]; }

 private:
  std::vector<Array<float>> copies_;
  std::vector<Pixels> levels_;
};

/// Image A, prepared for images of one size that have the same defects.
struct PreparedImage {
  PreparedImage(ThreadPool& pool, const Pixels& a, const Pixels& b, std::vector<std::size_t> its_defects)
      : shape_b{b.height(), b.width()},
        defects(std::move(its_defects)),
        factors(level_factors(a, b)),
        pyramid(pool, a, defects, factors),
        searches(factors.size()) {}

  Shape shape_b;
  std::vector<std::size_t> defects;
  std::vector<std::size_t> factors;
  Pyramid pyramid;
  /// Each is made when it is first needed.
  std::vector<std::optional<ShiftSearch>> searches;
};

struct Estimate {
  Match match;
  Fit fit;
  /// See deformation().
  double deformation = 0;
  bool has_fixed_pattern = false;

  bool is_matched() const { return match.confidence() >= doubtful_confidence; }
};

/// Measures one pair. Motions are between the full-size images.
class PairMeasurement {
 public:
  PairMeasurement(Engine& engine, PreparedImage& a, PreparedImage& b, double max_lag, bool keeps_b)
      : engine_(engine), a_(a), b_(b.pyramid), kept_b_(keeps_b ? &b : nullptr), max_lag_(max_lag) {}

  Estimate best_shift() {
    Match best;
    std::size_t best_level = coarsest();
    const std::size_t finest = finest_searched_level(a_.pyramid[0], b_[0], a_.factors);
    for (std::size_t level = coarsest() + 1; level-- > finest && best.confidence() < doubtful_confidence;) {
      const Match match = search(level).find(
          binned(engine_.pool(), b_[level], 1), {max_lag_ / factor(level)},
          kept_b_ != nullptr && level == coarsest() ? &search_from(*kept_b_, level) : nullptr);
      if (match.score / match.chance <= best.score / best.chance && match.confidence() < doubtful_confidence)
        continue;
      best = match;
      best_level = level;
    }
    Estimate estimate = fitted(best, best_level, Freedom::shift);
    if (estimate.is_matched() && best.rival > best.chance + chance_margin) weigh_rival(estimate, best_level);
    return estimate;
  }

  Estimate best_turn(std::size_t sweep_side) {
    // Nearer gains than this are the same match, less well fitted.
    constexpr double distinct_gain = 0.2;
    const std::vector<Match> matches = turned_matches(engine_, a_.pyramid[coarsest()], b_[coarsest()],
                                                      sweep_side, max_lag_ / factor(coarsest()));
    Match best = matches.front();
    for (const Match& other : matches) {
      if (std::abs(other.motion.gain / best.motion.gain - 1.0) > distinct_gain)
        best.rival = std::max(best.rival, other.score);
    }
    return fitted(best, coarsest(), Freedom::similarity);
  }

  /// The fit with a turn, if the images show one that `shift` does not follow.
  std::optional<Fit> unfollowed_turn(const Estimate& shift) {
    if (shortest_side(a_.pyramid[0], b_[0]) < smallest_turned_side) return std::nullopt;
    const auto is_turned = [](const Estimate& one) {
      return one.fit.turn > lag_tolerance && one.deformation < lag_tolerance;
    };
    if (shift.is_matched() && shift.fit.has_misfit) {
      const Estimate turned = descend(coarsest(), shift.fit.motion, Freedom::similarity);
      if (is_turned(turned)) return turned.fit;
    }
    const bool is_doubtful =
        !shift.is_matched() || shift.has_fixed_pattern || shift.deformation > lag_tolerance;
    if (!is_doubtful || !can_sweep(a_.pyramid[0], b_[0], largest_quick_ratio)) return std::nullopt;
    const Estimate turned = best_turn(quick_sweep_side);
    return turned.is_matched() && is_turned(turned) ? std::optional(turned.fit) : std::nullopt;
  }

 private:
  std::size_t coarsest() const { return a_.factors.size() - 1; }
  double factor(std::size_t level) const { return static_cast<double>(a_.factors[level]); }

  ShiftSearch& search_from(PreparedImage& image, std::size_t level) {
    std::optional<ShiftSearch>& search = image.searches[level];
    if (!search)
      search.emplace(engine_, binned(engine_.pool(), image.pyramid[level], 1), b_[level].height(),
                     b_[level].width());
    return *search;
  }
  ShiftSearch& search(std::size_t level) { return search_from(a_, level); }

  /// Refines a motion at `level` and at each finer one. The estimate has no match.
  Estimate descend(std::size_t level, const Motion& start, Freedom freedom) const {
    Estimate best{{}, {start}};
    for (++level; level-- > 0;) {
      const Fit fit = refine(engine_, a_.pyramid[level], b_[level], best.fit.motion.binned(factor(level)),
                             freedom, level == 0 ? wanted_fit_error : coarse_fit_error);
      // A misfit can scramble the fine levels so much that only a coarse one shows it.
      best.fit.has_misfit |= fit.has_misfit;
      if (fit.has_misfit && best.deformation <= lag_tolerance)
        best.deformation = factor(level) * (deformation(engine_, a_.pyramid[level], b_[level], fit.motion) -
                                            (level > 0 ? binning_error : 0));
      // In dim light a coarse level can be the surer one, as its tiles hold longer waves.
      const double error = std::hypot(fit.error, level > 0 ? binning_error : 0) * factor(level);
      if (error < best.fit.error)
        best.fit = {fit.motion.binned(1 / factor(level)), error, fit.turn * factor(level),
                    best.fit.has_misfit, fit.area * square(factor(level))};
    }
    return best;
  }

  /// `match` is between the images at `level`.
  Estimate fitted(const Match& match, std::size_t level, Freedom freedom) {
    if (match.score == 0) return {};
    const Motion start = match.motion.binned(1 / factor(level));
    Estimate estimate = descend(level, start, freedom);
    estimate.match = match;
    // A patch's placement rests on all of its pixels, and a fit on fewer. So an unsure fit gives only the
    // fraction.
    Motion& motion = estimate.fit.motion;
    if (match.is_placement && freedom == Freedom::shift &&
        estimate.fit.error > binning_error * factor(level)) {
      const auto held = [&](double move) { return std::clamp(move, -factor(level) / 2, factor(level) / 2); };
      motion.offset = start.offset + Point(held((motion.offset - start.offset).real()),
                                           held((motion.offset - start.offset).imag()));
    }
    if (!is_allowed(motion)) return {};
    // A turn that no fit confirms is only the nearest one that was tried.
    if (freedom == Freedom::similarity && !std::isfinite(estimate.fit.error))
      estimate.match.chance = match.score;
    if (is_nearly_still(motion)) check_for_fixed_pattern(estimate, level, freedom);
    return estimate;
  }

  /// Whitening favours the smallest of a lattice's shifts, so a rival also counts by how well its pixels fit.
  void weigh_rival(Estimate& estimate, std::size_t level) const {
    Match& match = estimate.match;
    const Fit rival =
        descend(level, Motion{1, match.rival_shift}.binned(1 / factor(level)), Freedom::shift).fit;
    if (rival.area == 0 || std::abs(rival.motion.offset - estimate.fit.motion.offset) < factor(level)) return;
    const double precision = estimate.fit.error / rival.error * std::sqrt(estimate.fit.area / rival.area);
    match.rival = std::max(match.rival, match.score * std::min(1.0, precision));
  }

  Point shift_of(const Motion& motion) const { return motion(centre_of(b_[0])) - centre_of(b_[0]); }
  bool is_allowed(const Motion& motion) const {
    const Point centre = centre_of(a_.pyramid[0]);
    return longer_axis(motion(centre) - centre) <= std::ceil(max_lag_) + 1;
  }

  bool is_nearly_still(const Motion& motion) const {
    // A fixed pattern draws a fit from up to this many pixels away.
    constexpr double pattern_reach = 3;
    return a_.shape_b == Shape{a_.pyramid[0].height(), a_.pyramid[0].width()} &&
           std::abs(shift_of(motion)) + std::abs((motion.gain - 1.0) * centre_of(b_[0])) < pattern_reach;
  }

  /// What is fixed to the camera matches at a shift of 0. It has then taken the scene's place if there is a
  /// second motion, or if the large shapes differ. Of two motions, that of the large shapes is the scene's.
  void check_for_fixed_pattern(Estimate& estimate, std::size_t level, Freedom freedom) {
    // The simulation has few errors of either kind about here.
    constexpr double least_still_agreement = 0.8;
    // Chance is reckoned for unrelated images. Where the large shapes agree, it stays below this.
    constexpr double least_faint_score = 2;
    const Array<float> b = binned(engine_.pool(), b_[level], 1);
    const auto residual_of = [&](const Estimate& one) {
      return search(level).residual(b, shift_of(one.fit.motion) / factor(level));
    };
    const Residual residual = residual_of(estimate);
    if (residual.other.score < residual.other.chance + chance_margin) {
      estimate.has_fixed_pattern =
          estimate.deformation <= lag_tolerance &&
          (residual.agreement < least_still_agreement || residual.other.score > least_faint_score) &&
          differ_in_shapes(engine_.pool(), a_.pyramid[level], b_[level],
                           estimate.fit.motion.binned(factor(level)));
      return;
    }
    estimate.has_fixed_pattern = true;
    const Estimate other = descend(level, residual.other.motion.binned(1 / factor(level)), freedom);
    if (is_allowed(other.fit.motion) && residual_of(other).agreement > residual.agreement)
      estimate.fit = other.fit;
  }

  Engine& engine_;
  PreparedImage& a_;
  const Pyramid& b_;
  /// Set if b will be the next A.
  PreparedImage* kept_b_;
  double max_lag_;
};

ImageLag lag_of(const Estimate& estimate, const std::optional<Fit>& turned, Point centre) {
  const auto& [match, fit, deformation, has_fixed_pattern] = estimate;
  const Point shift = fit.motion(centre) - centre;
  const double angle = std::arg(fit.motion.gain) * degrees_per_radian;
  ImageLag lag{shift.imag(), shift.real(), match.confidence(), angle <= -180 ? 180 : angle,
               std::abs(fit.motion.gain)};
  // `miss` is how far the pixels may be from their places.
  const auto doubt = [&](Code code, double miss, const std::string& cause, Facts facts = {}) {
    lag.confidence = std::min(lag.confidence, doubtful_confidence * lag_tolerance / miss);
    lag.doubt = Message(code, "the match is doubtful: " + cause, std::move(facts));
  };
  if (turned) {
    const std::string degrees =
        rounded(round_to_places(std::arg(turned->motion.gain) * degrees_per_radian, 2), 5);
    doubt(codes::turned_image, turned->turn,
          "the images differ by a rotation of " + degrees + " degrees and a scale of " +
              rounded(std::abs(turned->motion.gain)) + ", so no shift fits them",
          {{"angle", degrees}});
  } else if ((1 - doubtful_confidence) * match.score < match.chance) {
    doubt(codes::unrelated_images, lag_tolerance, "the images are unrelated, featureless or too noisy");
  } else if (has_fixed_pattern) {
    doubt(codes::fixed_pattern, 2 * lag_tolerance,
          "part of the picture stays in place while the rest moves or changes, as lettering, dust or a "
          "sensor's own pattern does");
  } else if (!estimate.is_matched()) {
    doubt(codes::ambiguous_images, lag_tolerance,
          "another lag fits nearly as well, so the images repeat themselves or show different things");
  } else if (deformation > lag_tolerance) {
    const std::string pixels = rounded(deformation, 2);
    doubt(codes::deformed_image, deformation,
          "parts of the images move against each other by " + pixels + " pixels or more",
          {{"pixels", pixels}});
  } else if (error_margin * fit.error > lag_tolerance && std::isfinite(fit.error)) {
    const std::string pixels = rounded(error_margin * fit.error, 2);
    doubt(codes::imprecise_lag, error_margin * fit.error,
          "there is so little detail above the noise that it may be " + pixels + " pixels out",
          {{"pixels", pixels}});
  }
  return lag;
}

/// Measures images against one, whose array must outlive it. No result depends on the images before it.
class Registration {
 public:
  Registration(Engine& engine, const ArrayView& a, const ImageLagOptions& options)
      : engine_(engine),
        options_(options),
        a_(single_image(engine.pool(), measured_part(a, options.region, part_of_a_))),
        centre_(centre_of(planes_of(a.shape).height, planes_of(a.shape).width) -
                (options.region ? point_at(options.region->y, options.region->x) : 0)),
        spikes_(find_spikes(engine.pool(), a_)) {
    if (!(options.max_lag >= 0)) throw Error(ErrorKind::usage, "the largest lag must be 0 or more");
  }

  ImageLag find(const ArrayView& image) {
    AnyArray part;
    const Pixels b = single_image(engine_.pool(), measured_part(image, options_.region, part));
    PreparedImage& a = prepared_for(b);
    PreparedImage prepared_b(engine_.pool(), b, a_, a.defects);
    return measure({engine_, a, prepared_b, options_.max_lag, false}, b);
  }

  ImageLag find(Registration& next) {
    if (next.a_.height() != a_.height() || next.a_.width() != a_.width())
      throw Error(ErrorKind::input, "is not of the size of the page before it");
    PreparedImage& a = prepared_for(next.a_);
    return measure({engine_, a, next.prepared_with(a_, a.defects), options_.max_lag, !options_.rotation},
                   next.a_);
  }

 private:
  ImageLag measure(PairMeasurement pair, const Pixels& b) const {
    Estimate best = options_.rotation ? pair.best_turn(quick_sweep_side) : pair.best_shift();
    if (options_.rotation && !best.is_matched() && shortest_side(a_, b) > quick_sweep_side &&
        can_sweep(a_, b, largest_quick_ratio))
      best = std::ranges::max(best, pair.best_turn(thorough_sweep_side), {},
                              [](const Estimate& one) { return one.match.score; });
    ImageLag lag = lag_of(best, options_.rotation ? std::nullopt : pair.unfollowed_turn(best), centre_);
    if (lag.doubt) Listener(options_).warn(*lag.doubt);
    return lag;
  }

  PreparedImage& prepared_for(const Pixels& b) {
    if (options_.rotation) require_sweepable(a_, b);
    const bool is_alike = b.height() == a_.height() && b.width() == a_.width();
    return prepared_with(b, is_alike ? shared_spikes(b, spikes_) : std::vector<std::size_t>());
  }

  PreparedImage& prepared_with(const Pixels& b, std::vector<std::size_t> defects) {
    if (prepared_ && prepared_->shape_b == Shape{b.height(), b.width()} && prepared_->defects == defects)
      return *prepared_;
    prepared_.reset();
    require_memory(search_bytes(engine_.pool(), a_, b, options_.rotation));
    return prepared_.emplace(engine_.pool(), a_, b, std::move(defects));
  }

  Engine& engine_;
  ImageLagOptions options_;
  AnyArray part_of_a_;
  Pixels a_;
  /// Of the whole image, from the corner of the part.
  Point centre_;
  std::vector<std::size_t> spikes_;
  std::optional<PreparedImage> prepared_;
};

AnyArray copy_of_image(const ArrayView& image) {
  require_samples(image);
  AnyArray copy;
  if (!image.is_contiguous()) {
    contiguous(image, copy);
    return copy;
  }
  copy = AnyArray(image.type, image.shape);
  std::copy_n(image.bytes(), copy.byte_size(), copy.bytes());
  return copy;
}

}  // namespace
}  // namespace phasor::registration

namespace phasor {

class ImageRegistration::Reference {
 public:
  Reference(Engine& engine, const ArrayView& a, const ImageLagOptions& options)
      : copy(registration::copy_of_image(a)), registration(engine, copy, options) {}

  AnyArray copy;
  registration::Registration registration;
};

ImageRegistration::ImageRegistration(Engine& engine, const ArrayView& a, const ImageLagOptions& options)
    : reference_(std::make_unique<Reference>(engine, a, options)) {}

ImageRegistration::~ImageRegistration() = default;

ImageLag ImageRegistration::find(const ArrayView& b) { return reference_->registration.find(b); }

ImageLag ImageRegistration::find(ImageRegistration& b) {
  return reference_->registration.find(b.reference_->registration);
}

double bytes_needed(const Engine& engine, const ImageLagOptions& options, std::size_t height,
                    std::size_t width, ElementType type) {
  const Pixels image(
      {nullptr, ElementType::float32, {std::max<std::size_t>(height, 1), std::max<std::size_t>(width, 1)}});
  const double parts = options.region ? 2 * std::min(static_cast<double>(image.area()),
                                                     static_cast<double>(options.region->height) *
                                                         static_cast<double>(options.region->width))
                                      : 0;
  return (static_cast<double>(image.area()) + parts) * static_cast<double>(size_of(type)) +
         registration::search_bytes(engine.pool(), image, image, options.rotation);
}

ImageLag find_image_lag(Engine& engine, const ArrayView& a, const ArrayView& b,
                        const ImageLagOptions& options) {
  return registration::Registration(engine, a, options).find(b);
}

ImageLag find_image_lag(Engine& engine, const ArrayView& a, const ArrayView& b, double max_lag) {
  return find_image_lag(engine, a, b, ImageLagOptions{max_lag});
}

}  // namespace phasor
