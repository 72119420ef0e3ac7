#include "ops/registration/pyramid.hpp"

#include <algorithm>

#include "core/numeric.hpp"

namespace phasor::registration {
namespace {

/// Images of this many pixels are searched in about a millisecond, and a quarter of them is still ample.
constexpr std::size_t coarsest_level_area = 180 * 180;
constexpr std::size_t shortest_level_side = 64;
/// Finer levels than this hold no evidence that a search could need.
constexpr std::size_t largest_searched_area = 1200 * 1200;
/// In pixels of the full image.
constexpr double wanted_fit_error = 0.004;
/// A coarse level only has to start the next one off. In its own pixels.
constexpr double wanted_coarse_error = 0.015;
/// The error that binning adds, in a level's own pixels, and that its fit cannot see.
constexpr double binning_error = 0.08;
/// A hypothesis is refined before it is judged if it is among this many of the best.
constexpr std::size_t refined_hypotheses = 3;
/// Trying many angles and scales lifts what chance reaches by this much.
constexpr double sweep_luck = 1.5;

/// Turns and enlarges a by `gain`, and searches for the shift that is left.
Match match_with_gain(Engine& engine, const Pixels& a, const Array<float>& b, Point gain, double max_lag) {
  // The box around the turned image's inscribed ellipse.
  const auto extent = [&](std::size_t along, std::size_t across) {
    return static_cast<std::size_t>(
        std::hypot(static_cast<double>(along) * gain.real(), static_cast<double>(across) * gain.imag()));
  };
  Array<float> turned({extent(a.height(), a.width()), extent(a.width(), a.height())});
  const Point centre = centre_of(turned.shape()[0], turned.shape()[1]);
  const Motion onto_turned = Motion::between(centre_of(a), centre, gain);
  sample_image(a, onto_turned.inverse(), turned.shape()[0], turned.shape()[1], turned.data());
  Match match = ShiftSearch(engine, std::move(turned), b.shape()[0], b.shape()[1])
                    .find(b, {max_lag, centre_of(a) - centre});
  match.motion = {gain, onto_turned.offset + match.motion.offset};
  return match;
}

}  // namespace

std::vector<std::size_t> level_factors(const Pixels& a, const Pixels& b) {
  const std::size_t shortest = std::min({a.height(), a.width(), b.height(), b.width()});
  const std::size_t largest = std::max(a.area(), b.area());
  std::size_t coarsest = 1;
  while (largest / square(coarsest) > coarsest_level_area && shortest / (2 * coarsest) >= shortest_level_side)
    coarsest *= 2;
  // A fit is good to a fraction of its pixel, so every other halving is enough.
  std::vector<std::size_t> factors{1};
  while (factors.back() < coarsest) factors.push_back(std::min(4 * factors.back(), coarsest));
  return factors;
}

std::size_t finest_searched_level(const Pixels& a, const Pixels& b, const std::vector<std::size_t>& factors) {
  std::size_t level = 0;
  while (level + 1 < factors.size() &&
         std::min(a.area(), b.area()) / square(factors[level]) > largest_searched_area)
    ++level;
  return level;
}

double search_bytes(ThreadPool& pool, const Pixels& a, const Pixels& b, bool rotation) {
  const std::vector<std::size_t> factors = level_factors(a, b);
  const auto shrink =
      static_cast<double>(square(rotation ? factors.back() : factors[finest_searched_level(a, b, factors)]));
  // Four spectra and a surface, each a little over the plane's least size, and a third more for coarser
  // levels.
  constexpr double planes = 6.5;
  const double plane =
      static_cast<double>(a.height() + b.height()) * static_cast<double>(a.width() + b.width());
  const auto pixels = static_cast<double>(a.area() + b.area());
  constexpr double bytes_per_thread = 1 << 18;
  const double levels = factors.size() > 1 ? pixels / static_cast<double>(square(factors[1]) - 1) : 0;
  return sizeof(float) * ((planes * plane + pixels) / shrink + levels) + bytes_per_thread * pool.size();
}

Pyramid::Pyramid(ThreadPool& pool, const Pixels& image, const std::vector<std::size_t>& factors)
    : levels_{image} {
  for (std::size_t level = 1; level < factors.size(); ++level) {
    copies_.push_back(binned(pool, levels_.back(), factors[level] / factors[level - 1]));
    levels_.emplace_back(copies_.back());
  }
}

Fit ImagePair::descend(std::size_t level, const Motion& start, Freedom freedom) const {
  Fit best{start};
  for (++level; level-- > 0;) {
    const Fit fit = refine(engine, a[level], b[level], best.motion.binned(factor(level)), freedom,
                           level == 0 ? wanted_fit_error : wanted_coarse_error);
    // A turn can scramble the fine levels so much that only a coarse one shows it.
    if (freedom == Freedom::shift) best.turn = std::max(best.turn, fit.turn * factor(level));
    const double error = std::hypot(fit.error, level > 0 ? binning_error : 0) * factor(level);
    // In dim light a coarse level can be the surer one, as its tiles hold longer waves.
    if (!(error < best.error)) continue;
    best.motion = fit.motion.binned(1 / factor(level));
    best.error = error;
    if (freedom == Freedom::similarity) best.turn = fit.turn * factor(level);
  }
  return best;
}

Match ImagePair::turned_match(std::size_t sweep_side, double max_lag) const {
  const Pixels& small_a = a[coarsest()];
  const Array<float> small_b = binned(engine.pool(), b[coarsest()], 1);
  const double reach = max_lag / factor(coarsest());
  const std::vector<Point> gains = likely_gains(engine, a[0], b[0], sweep_side);
  std::vector<Match> matches;
  matches.reserve(gains.size());
  for (const Point gain : gains) matches.push_back(match_with_gain(engine, small_a, small_b, gain, reach));
  std::ranges::stable_sort(matches, std::greater{}, &Match::strength);
  for (Match& match : std::span(matches).first(std::min(matches.size(), refined_hypotheses))) {
    const Fit fit =
        refine(engine, small_a, b[coarsest()], match.motion, Freedom::similarity, wanted_coarse_error);
    const Match again = match_with_gain(engine, small_a, small_b, fit.motion.gain, reach);
    if (again.strength > match.strength) match = again;
  }
  Match best = std::ranges::max(matches, {}, &Match::strength);
  best.chance += sweep_luck;
  for (const Match& other : matches) {
    // Nearer gains than this are the same match, less well fitted.
    constexpr double distinct_gain = 0.2;
    if (std::abs(other.motion.gain / best.motion.gain - 1.0) > distinct_gain)
      best.rival = std::max(best.rival, other.strength);
  }
  best.motion = best.motion.binned(1 / factor(coarsest()));
  return best;
}

}  // namespace phasor::registration
