#include "phasor/image_lag.hpp"

#include <algorithm>
#include <cmath>

#include "core/listener.hpp"
#include "core/numeric.hpp"
#include "ops/fft/planes.hpp"
#include "ops/registration/pyramid.hpp"
#include "phasor/lag.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

using registration::Fit;
using registration::Freedom;
using registration::ImagePair;
using registration::Match;
using registration::Motion;
using registration::Point;

/// Large shapes can match nearly this well at a wrong angle.
constexpr double unturned_confidence = 0.8;
constexpr double usual_strength_share = 0.75;
/// A turn that moves pixels by less than this, RMS, does no visible harm.
constexpr double harmless_turn = 0.5;
/// The sizes at which all angles and scales are tried, until one gives a match.
constexpr std::size_t quick_sweep_side = 64;
constexpr std::size_t thorough_sweep_side = 112;
constexpr std::size_t smallest_turned_side = 32;
/// The sweep's time grows with the longer image's area over the square of the shortest side.
constexpr std::size_t largest_sweep_ratio = 64;
constexpr std::size_t largest_quick_ratio = 8;

Pixels single_image(ThreadPool& pool, const ArrayView& image) {
  require_samples(image);
  if (planes_of(image.shape).count > 1 || image.shape.empty())
    throw Error(ErrorKind::input, codes::not_one_image,
                "is " + format_shape(image.shape) + ", not one image");
  // Short integers cannot overflow, vanish or drown in their offset, so they need no scan.
  if (is_integer(image.type) && fits_float32(image.type)) return image;
  return {image, value_range_of(pool, image)};
}

std::size_t shortest_side(const ImagePair& pair) {
  return std::min({pair.a[0].height(), pair.a[0].width(), pair.b[0].height(), pair.b[0].width()});
}

bool can_sweep(const ImagePair& pair, std::size_t largest_ratio) {
  return shortest_side(pair) >= smallest_turned_side &&
         std::max(pair.a[0].area(), pair.b[0].area()) <= largest_ratio * square(shortest_side(pair));
}

ImageLag lag_of(const ImagePair& pair, const Match& match) {
  const Point centre = registration::centre_of(pair.a[0]);
  const Point shift = match.motion.offset + (match.motion.gain - 1.0) * centre;
  const double angle = std::arg(match.motion.gain) * degrees_per_radian;
  ImageLag lag{shift.imag(), shift.real(), match.confidence(), angle <= -180 ? 180 : angle,
               std::abs(match.motion.gain)};
  if (lag.confidence >= doubtful_confidence) return lag;

  const bool is_unrelated = (1 - doubtful_confidence) * match.strength < match.chance;
  lag.doubt = is_unrelated
                  ? Message(codes::unrelated_images,
                            "the match is doubtful: the images are unrelated, featureless or too noisy")
                  : Message(codes::ambiguous_images,
                            "the match is doubtful: another lag fits nearly as well, so the images "
                            "repeat themselves or show different things");
  return lag;
}

ImageLag turned_lag(const ImagePair& pair, double max_lag) {
  if (!can_sweep(pair, largest_sweep_ratio)) {
    throw Error(ErrorKind::input,
                "a rotation cannot be measured between " +
                    format_shape({pair.a[0].height(), pair.a[0].width()}) + " and " +
                    format_shape({pair.b[0].height(), pair.b[0].width()}) + "; every side needs " +
                    std::to_string(smallest_turned_side) + " pixels, and neither image may have over " +
                    std::to_string(largest_sweep_ratio) + " times the square of the shortest side");
  }
  Match match = pair.turned_match(quick_sweep_side, max_lag);
  if (match.confidence() < doubtful_confidence && shortest_side(pair) > quick_sweep_side &&
      can_sweep(pair, largest_quick_ratio)) {
    match = std::max(match, pair.turned_match(thorough_sweep_side, max_lag),
                     [](const Match& x, const Match& y) { return x.strength < y.strength; });
  }
  if (match.strength == 0) return lag_of(pair, {});
  match.motion = pair.descend(pair.coarsest(), match.motion, Freedom::similarity).motion;
  return lag_of(pair, match);
}

/// A patch's placement rests on all of its pixels, and a fit on fewer. So an unsure fit gives only the
/// fraction.
Motion held_near(const Motion& placement, const Fit& fit, double pixel) {
  constexpr double sure_error = 0.1;
  if (fit.error < sure_error * pixel) return fit.motion;
  const Point move = fit.motion.offset - placement.offset;
  const auto held = [=](double distance) { return std::clamp(distance, -pixel / 2, pixel / 2); };
  return {1, placement.offset + Point(held(move.real()), held(move.imag()))};
}

std::optional<Fit> harmful_turn(const ImagePair& pair, const Motion& start) {
  const Fit fit = pair.descend(pair.coarsest(), start, Freedom::similarity);
  return fit.turn > harmless_turn ? std::optional(fit) : std::nullopt;
}

Message turn_message(Point gain) {
  const std::string angle = rounded(std::round(std::arg(gain) * degrees_per_radian * 100) / 100 + 0.0, 5);
  return {codes::turned_image,
          "the match is doubtful: the images differ by a rotation of " + angle + " degrees and a scale of " +
              rounded(std::abs(gain)) + ", so no shift fits them",
          {{"angle", angle}}};
}

}  // namespace

class ImageRegistration::Reference {
 public:
  Reference(Engine& engine, const ArrayView& a, const ImageLagOptions& options)
      : engine_(engine), options_(options), copy_(copy_of(a)), pixels_(single_image(engine.pool(), copy_)) {
    if (!(options.max_lag >= 0)) throw Error(ErrorKind::usage, "the largest lag must be 0 or more");
  }

  ImageLag find(const ArrayView& image) {
    const ImageLag lag = measure(image);
    if (lag.doubt) Listener(options_).warn(*lag.doubt);
    return lag;
  }

 private:
  ImageLag measure(const ArrayView& image) {
    const Pixels b = single_image(engine_.pool(), image);
    prepare_for(b);
    const registration::Pyramid pyramid_b(engine_.pool(), b, factors_);
    const ImagePair pair{engine_, factors_, *pyramid_, pyramid_b};
    if (options_.rotation) return turned_lag(pair, options_.max_lag);

    const auto [match, hint] = best_shift(pair);
    ImageLag lag = lag_of(pair, match);
    if (const std::optional<Fit> turned = unfollowed_turn(pair, match, hint)) {
      lag.confidence = std::min(lag.confidence, doubtful_confidence * harmless_turn / turned->turn);
      lag.doubt = turn_message(turned->motion.gain);
    }
    return lag;
  }

  static AnyArray copy_of(const ArrayView& image) {
    require_samples(image);
    AnyArray copy(image.type, image.shape);
    std::copy_n(static_cast<const std::byte*>(image.data), copy.byte_size(), copy.bytes());
    return copy;
  }

  void prepare_for(const Pixels& b) {
    if (shape_b_ == Shape{b.height(), b.width()}) return;
    shape_b_.clear();
    searches_.clear();
    factors_ = registration::level_factors(pixels_, b);
    finest_searched_ = registration::finest_searched_level(pixels_, b, factors_);
    require_memory(registration::search_bytes(engine_.pool(), pixels_, b, options_.rotation));
    pyramid_.emplace(engine_.pool(), pixels_, factors_);
    searches_.resize(factors_.size());
    shape_b_ = {b.height(), b.width()};
  }

  /// The refined match, and Fit::turn. Most images settle it at the coarsest level.
  std::pair<Match, double> best_shift(const ImagePair& pair) {
    std::pair<Match, double> best{};
    for (std::size_t level = factors_.size(); level-- > finest_searched_;) {
      const Pixels& b = pair.b[level];
      if (!searches_[level])
        searches_[level].emplace(engine_, registration::binned(engine_.pool(), pair.a[level], 1), b.height(),
                                 b.width());
      Match match = searches_[level]->find(registration::binned(engine_.pool(), b, 1),
                                           {options_.max_lag / pair.factor(level)});
      // A finer level sees more, so it has the last word unless a coarser one was sure and it is less so.
      if (match.strength == 0 ||
          (best.first.confidence() >= doubtful_confidence && match.confidence() < best.first.confidence()))
        continue;
      match.motion = match.motion.binned(1 / pair.factor(level));
      const Fit fit = pair.descend(level, match.motion, Freedom::shift);
      match.motion = match.is_placement ? held_near(match.motion, fit, pair.factor(level)) : fit.motion;
      const double lag = std::max(std::abs(fit.motion.offset.real()), std::abs(fit.motion.offset.imag()));
      if (lag > std::ceil(options_.max_lag) + 1) continue;
      best = {match, fit.turn};
      if (match.confidence() >= registration::settled_confidence) break;
    }
    return best;
  }

  /// A fit with a turn, if the images show one. `shift` is their best match without.
  std::optional<Fit> unfollowed_turn(const ImagePair& pair, const Match& shift, double hint) {
    if (shift.strength == 0 || shortest_side(pair) < smallest_turned_side) return std::nullopt;
    const bool is_doubtful = shift.confidence() < doubtful_confidence;
    // A small image is too few tiles to give a hint, and is quick to fit.
    const bool is_small = std::min(pair.a[0].area(), pair.b[0].area()) < square(2 * quick_sweep_side);
    if (!is_doubtful && (hint > harmless_turn / 2 || is_small)) {
      if (const std::optional<Fit> fit = harmful_turn(pair, shift.motion)) return fit;
    }
    // The pages of a dim stack all match weakly, so one sweep stands for all of them.
    const bool is_usual = !is_doubtful && shift.strength > usual_strength_share * unturned_strength_;
    if (shift.confidence() >= unturned_confidence || is_usual || !can_sweep(pair, largest_quick_ratio))
      return std::nullopt;
    const Match turned = pair.turned_match(quick_sweep_side, options_.max_lag);
    const std::optional<Fit> fit =
        turned.confidence() >= doubtful_confidence ? harmful_turn(pair, turned.motion) : std::nullopt;
    if (!fit && !is_doubtful) unturned_strength_ = shift.strength;
    return fit;
  }

  Engine& engine_;
  ImageLagOptions options_;
  /// Of the weakest match that was found to have no turn.
  double unturned_strength_ = HUGE_VAL;
  AnyArray copy_;
  Pixels pixels_;
  /// The rest depends on the size of the other image.
  Shape shape_b_;
  std::vector<std::size_t> factors_;
  std::size_t finest_searched_ = 0;
  std::optional<registration::Pyramid> pyramid_;
  std::vector<std::optional<registration::ShiftSearch>> searches_;
};

ImageRegistration::ImageRegistration(Engine& engine, const ArrayView& a, const ImageLagOptions& options)
    : reference_(std::make_unique<Reference>(engine, a, options)) {}

ImageRegistration::~ImageRegistration() = default;

ImageLag ImageRegistration::find(const ArrayView& b) { return reference_->find(b); }

double bytes_needed(const Engine& engine, const ImageLagOptions& options, std::size_t height,
                    std::size_t width, ElementType type) {
  const Pixels image(
      {nullptr, ElementType::float32, {std::max<std::size_t>(height, 1), std::max<std::size_t>(width, 1)}});
  return static_cast<double>(image.area()) * static_cast<double>(size_of(type)) +
         registration::search_bytes(engine.pool(), image, image, options.rotation);
}

ImageLag find_image_lag(Engine& engine, const ArrayView& a, const ArrayView& b,
                        const ImageLagOptions& options) {
  return ImageRegistration(engine, a, options).find(b);
}

ImageLag find_image_lag(Engine& engine, const ArrayView& a, const ArrayView& b, double max_lag) {
  return find_image_lag(engine, a, b, ImageLagOptions{max_lag});
}

}  // namespace phasor
