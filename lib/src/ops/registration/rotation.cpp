#include <algorithm>
#include <numeric>
#include <optional>

#include "core/numeric.hpp"
#include "ops/registration/fit.hpp"
#include "ops/registration/search.hpp"

// Every angle and scale is tried. Matching magnitude spectra (the Fourier-Mellin method) is quicker, but it
// needs the images to share most of their content, which a scale of 0.7 already rules out.
namespace phasor::registration {
namespace {

/// A little beyond the promised 0.7 to 1.4, either way round.
constexpr double largest_sweep_scale = 1.45;
/// Neighbouring trials differ by this many pixels at the rim, so the nearest one is under a pixel off.
constexpr double rim_step = 1.7;
/// In cycles per pixel. Finer detail would not forgive that error.
constexpr double sweep_bandwidth = 0.25;
/// The best few of the sweep get a full search, and the best few of those are fitted and searched again.
constexpr std::size_t searched_gains = 12;
constexpr std::size_t fitted_gains = 3;

/// The image about its centre, turned and enlarged by `gain`.
Array<float> turned_copy(const Pixels& image, Point gain, std::size_t height, std::size_t width) {
  Array<float> result({height, width});
  sample_image(image, Motion::between(centre_of(height, width), centre_of(image), 1.0 / gain), height, width,
               result.data(), width);
  return result;
}

/// The height of the phase correlation's peak, [angles, scales], between the turned middle of `small` and the
/// shrunken `large`. One image takes the angles and the other the scales, so most trials are a single
/// inverse transform. `zoom` brings both to the working size.
Array<float> sweep_heights(Engine& engine, const Array<float>& small, const Array<float>& large, double zoom,
                           std::size_t side, std::size_t angles, const std::vector<double>& scales) {
  const auto shrunken = [&](std::size_t axis, double scale) {
    return static_cast<std::size_t>(static_cast<double>(large.shape()[axis]) * zoom / scale);
  };
  // Only the peak's height matters, so it may wrap around.
  std::vector<std::optional<PhaseCorrelation>> planes(engine.pool().slots_for(angles));
  const auto plane_for = [&](std::size_t slot) -> PhaseCorrelation& {
    if (!planes[slot])
      planes[slot].emplace(engine, std::max(side, shrunken(0, scales[0])),
                           std::max(side, shrunken(1, scales[0])));
    return *planes[slot];
  };
  std::vector<Array<Complex>> scaled(scales.size());
  engine.pool().for_ranges(
      scales.size(), 1, planes.size(), [&](std::size_t i, std::size_t, std::size_t slot) {
        scaled[i] = plane_for(slot).phases(
            turned_copy(Pixels(large), zoom / scales[i], shrunken(0, scales[i]), shrunken(1, scales[i])));
      });
  Array<float> heights({angles, scales.size()});
  engine.pool().for_ranges(angles, 1, planes.size(), [&](std::size_t angle, std::size_t, std::size_t slot) {
    const Point gain = std::polar(zoom, 2 * pi * static_cast<double>(angle) / static_cast<double>(angles));
    const Array<Complex> turned = plane_for(slot).phases(turned_copy(Pixels(small), gain, side, side));
    for (std::size_t i = 0; i < scales.size(); ++i)
      heights.row(angle)[i] = highest_of(plane_for(slot).correlate(turned, scaled[i], sweep_bandwidth));
  });
  return heights;
}

/// The values of Motion::gain that do best in the sweep, of which no two are neighbours.
std::vector<Point> likely_gains(Engine& engine, const Pixels& a, const Pixels& b, std::size_t side) {
  if (a.area() > b.area()) {
    std::vector<Point> gains = likely_gains(engine, b, a, side);
    for (Point& gain : gains) gain = 1.0 / gain;
    return gains;
  }
  const std::size_t shortest = shortest_side(a, b);
  side = std::min(side, shortest);
  const std::size_t factor = (shortest + side / 2) / side;
  const std::size_t binned_side = shortest / factor;
  const auto angles = 4 * static_cast<std::size_t>(std::ceil(pi * static_cast<double>(side) / rim_step / 4));
  const double step = 2 * pi / static_cast<double>(angles);
  const auto reach = static_cast<int>(std::lround(std::log(largest_sweep_scale) / step));
  std::vector<double> scales;
  for (int i = -reach; i <= reach; ++i) scales.push_back(std::exp(i * step));
  const Array<float> heights =
      sweep_heights(engine, binned(engine.pool(), a, factor), binned(engine.pool(), b, factor),
                    static_cast<double>(side) / static_cast<double>(binned_side), side, angles, scales);

  std::vector<std::size_t> order(heights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t trial) { return heights[trial]; });
  std::vector<Point> gains;
  for (const std::size_t trial : order) {
    const std::size_t angle = trial / scales.size();
    const Point gain = std::polar(scales[trial % scales.size()], step * static_cast<double>(angle));
    constexpr double neighbour_steps = 2.5;
    const auto is_neighbour = [&](Point other) {
      return std::abs(gain / other - 1.0) < neighbour_steps * step;
    };
    if (std::ranges::none_of(gains, is_neighbour)) gains.push_back(gain);
    if (gains.size() == searched_gains) break;
  }
  return gains;
}

/// Turns and enlarges a by `gain`, and searches for the shift that is left.
Match match_with_gain(Engine& engine, const Pixels& a, const Array<float>& b, Point gain, double max_lag,
                      bool is_fitted) {
  // The box around the turned image's inscribed ellipse.
  const auto extent = [&](std::size_t along, std::size_t across) {
    return static_cast<std::size_t>(
        std::hypot(static_cast<double>(along) * gain.real(), static_cast<double>(across) * gain.imag()));
  };
  Array<float> turned = turned_copy(a, gain, extent(a.height(), a.width()), extent(a.width(), a.height()));
  const Point centre = centre_of(turned.shape()[0], turned.shape()[1]);
  ShiftSearch search(engine, std::move(turned), b.shape()[0], b.shape()[1]);
  const ShiftLimit limit{max_lag, centre_of(a) - centre};
  // Among so many rough angles and scales, some small overlap would match by chance.
  Match match = is_fitted || is_patch_pair({a.height(), a.width()}, b.shape())
                    ? search.find(b, limit)
                    : search.match_phases(b, limit);
  match.motion = Motion::between(centre_of(a), centre + match.motion.offset, gain);
  return match;
}

}  // namespace

std::vector<Match> turned_matches(Engine& engine, const Pixels& a, const Pixels& b, std::size_t side,
                                  double max_lag) {
  const Array<float> copy_b = binned(engine.pool(), b, 1);
  std::vector<Match> matches;
  for (const Point gain : likely_gains(engine, a, b, side))
    matches.push_back(match_with_gain(engine, a, copy_b, gain, max_lag, false));
  std::ranges::stable_sort(matches, std::greater{}, &Match::score);
  const auto improve = [&](const Pixels& from, const Pixels& to, std::size_t factor) {
    for (Match& match : std::span(matches).first(std::min(matches.size(), fitted_gains))) {
      const Fit fit = refine(engine, from, to, match.motion.binned(static_cast<double>(factor)),
                             Freedom::similarity, coarse_fit_error);
      const Match again = match_with_gain(engine, a, copy_b, fit.motion.gain, max_lag, true);
      if (again.score > match.score) match = again;
    }
  };
  // Beyond the sweep's own size, its error may be too large for a fit to start from.
  if (const std::size_t factor = shortest_side(a, b) / side; factor > 1)
    improve(Pixels(binned(engine.pool(), a, factor)), Pixels(binned(engine.pool(), b, factor)), factor);
  improve(a, b, 1);
  std::ranges::stable_sort(matches, std::greater{}, &Match::score);
  // Each shift was tried at about this many angles and scales.
  const auto trials = static_cast<double>(square(side)) / 2;
  for (Match& match : matches) match.chance = std::hypot(match.chance, chance_score(trials));
  return matches;
}

}  // namespace phasor::registration
