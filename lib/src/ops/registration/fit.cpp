#include "ops/registration/fit.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "dsp/correlation.hpp"
#include "phasor/fft.hpp"

// The overlap is cut into tiles. The slope of the phase of a tile's cross-spectrum is the shift that is left
// in it, and each band of frequencies counts by its coherence: the maximum-likelihood weights of Knapp and
// Carter, "The generalized correlation method for estimation of time delay", 1976. The motion is fitted to
// the tiles.
namespace phasor::registration {
namespace {

/// Tiles are transformed at this size, and none is larger.
constexpr std::size_t tile_side = 32;
constexpr std::size_t tile_bins = tile_side / 2 + 1;
/// A tile's window fades over this share at each border.
constexpr double tile_fade = 0.25;
/// As a share of their size. Tiles share their faded borders, so every pixel counts about once.
constexpr double tile_spacing = 0.7;
/// In cycles per pixel. Aliasing gathers near the Nyquist frequency.
constexpr double highest_tile_frequency = 0.4;
/// What is known beforehand, in pixels. It holds a direction that stripes do not fix.
constexpr double prior_error = 2;
/// Noise seldom goes beyond this many standard deviations.
constexpr double usual_deviations = 3;
/// In standard errors. Chance never gets this far, even where the errors are understated by half.
constexpr double significant_misfit = 5;

/// One of the `count` by `count` parts of an overlap, row by row.
struct Part {
  std::size_t count = 1;
  std::size_t index = 0;
};

/// Tiles of one size within the overlap of two images.
struct Tiling {
  /// Takes up to `wanted` of them, which are spread over the whole overlap.
  Tiling(const Pixels& a, const Pixels& b, const Motion& motion, Freedom freedom, Part part,
         std::size_t wanted) {
    const auto [top, tall] =
        span_of(b, motion.inverse(), a.height(), &Point::imag, {part.count, part.index / part.count});
    const auto [left, wide] =
        span_of(b, motion.inverse(), a.width(), &Point::real, {part.count, part.index % part.count});
    // An angle shows as a difference between tiles, so there must be several across.
    const std::size_t side =
        freedom == Freedom::shift ? tile_side : std::min(tile_side, std::min(tall, wide) * 2 / 5);
    height = std::min(side, tall);
    width = std::min(side, wide);
    if (height * width < tile_side / 2) return;
    const auto count = [](std::size_t length, std::size_t tile) {
      return 1 + static_cast<std::size_t>(std::ceil(static_cast<double>(length - tile) /
                                                    (tile_spacing * static_cast<double>(tile))));
    };
    const std::size_t rows = count(tall, height);
    const std::size_t columns = count(wide, width);
    // Steps of the golden section fill a circle evenly, however many of them are taken.
    auto step = static_cast<std::size_t>(static_cast<double>(rows * columns) / std::numbers::phi);
    while (std::gcd(step, rows * columns) != 1) ++step;
    if (2 * wanted > rows * columns) wanted = rows * columns;
    std::size_t tried = 0;
    for (; tried < rows * columns && corners.size() < wanted; ++tried) {
      const std::size_t index = tried * step % (rows * columns);
      const Point corner =
          point_at(top + (tall - height) * (index / columns) / std::max<std::size_t>(rows - 1, 1),
                   left + (wide - width) * (index % columns) / std::max<std::size_t>(columns - 1, 1));
      if (std::ranges::all_of(corners_of(height, width),
                              [&](Point place) { return is_on(b, motion(corner + place)); }))
        corners.push_back(corner);
    }
    is_complete = tried == rows * columns;
    // The pixels of a rectangle lie this far from its centre, RMS.
    radius = std::abs(point_at(tall, wide)) / std::sqrt(12.0);
    centre = point_at(top, left) + centre_of(tall, wide);
  }

  /// The first pixel and the length of a part of what an image covers along one axis of another.
  static std::pair<std::size_t, std::size_t> span_of(const Pixels& image, const Motion& motion,
                                                     std::size_t length, double (Point::*axis)() const,
                                                     Part part) {
    std::array<double, 4> places{};
    std::ranges::transform(corners_of(image.height(), image.width()), places.begin(),
                           [&](Point corner) { return std::round((motion(corner).*axis)()); });
    const auto within = [=](double place) {
      return static_cast<std::size_t>(std::clamp(place, 0.0, static_cast<double>(length)));
    };
    const std::size_t first = within(std::ranges::min(places));
    const std::size_t share = (within(std::ranges::max(places) + 1) - first) / part.count;
    return {first + part.index * share, share};
  }

  /// From the overlap's centre to a tile's, in radii.
  Point arm(std::size_t tile) const { return (corners[tile] + centre_of(height, width) - centre) / radius; }

  std::size_t height = 0;
  std::size_t width = 0;
  /// In image A.
  std::vector<Point> corners;
  bool is_complete = true;
  Point centre = 0;
  double radius = 1;
};

/// One axis of a tile's window, moved by a fraction of a pixel.
struct WindowAxis {
  WindowAxis(std::size_t length, double offset) {
    // A line too short to fade keeps its ends.
    const double ramp = tile_fade * static_cast<double>(length - 1);
    for (std::size_t i = 0; i < length; ++i) {
      const double place = static_cast<double>(i) - offset;
      const double inset = std::min(place, static_cast<double>(length - 1) - place);
      weights[i] = ramp < 1 ? 1 : static_cast<float>(raised_cosine(inset / ramp));
    }
    std::iota(places.begin(), places.end(), 0.0F);
    total = std::reduce(weights.begin(), weights.end());
    const float middle = std::inner_product(weights.begin(), weights.end(), places.begin(), 0.0F) / total;
    for (std::size_t i = 0; i < length; ++i) {
      places[i] -= middle;
      spread += weights[i] * square(places[i]);
    }
    if (length == 1) spread = 1;
  }

  std::array<float, tile_side> weights{};
  /// From the weights' centre.
  std::array<float, tile_side> places{};
  float total;
  /// The weighted sum of the squared places.
  float spread = 0;
};

struct TileWindow {
  TileWindow(const Tiling& tiling, Point offset)
      : down(tiling.height, offset.imag()), across(tiling.width, offset.real()) {}

  /// Windows a tile in place, less the plane that fits it. An even slope looks the same at any shift, and
  /// would only leak into the bins that do tell.
  void apply(float* __restrict tile) const {
    // Distances from the first pixel keep a constant exact.
    const float first = tile[0];
    std::array<float, tile_side> sums{};
    std::array<float, tile_side> moments{};
    for (std::size_t y = 0; y < tile_side; ++y) {
      for (std::size_t x = 0; x < tile_side; ++x) {
        const float value = down.weights[y] * across.weights[x] * (tile[y * tile_side + x] - first);
        sums[x] += value;
        moments[x] += down.places[y] * value;
      }
    }
    const float mean = first + std::reduce(sums.begin(), sums.end()) / (down.total * across.total);
    const float slope_down = std::reduce(moments.begin(), moments.end()) / (down.spread * across.total);
    const float slope_across = std::inner_product(sums.begin(), sums.end(), across.places.begin(), 0.0F) /
                               (down.total * across.spread);
    for (std::size_t y = 0; y < tile_side; ++y) {
      for (std::size_t x = 0; x < tile_side; ++x) {
        float& value = tile[y * tile_side + x];
        value = (value - mean - slope_down * down.places[y] - slope_across * across.places[x]) *
                down.weights[y] * across.weights[x];
      }
    }
  }

  WindowAxis down;
  WindowAxis across;
};

struct BandBin {
  std::size_t offset;
  /// Radians per pixel.
  float wy;
  float wx;
};

/// Bins whose coherence is measured together: four sectors of each half octave.
const std::vector<std::vector<BandBin>>& coherence_bands() {
  static const auto bands = [] {
    // Nearer to zero frequency than this many bins, a ring has too few to divide.
    constexpr double least_sectored_radius = 3;
    std::map<std::pair<int, std::size_t>, std::vector<BandBin>> by_place;
    for (std::size_t offset = 0; offset < tile_side * tile_bins; ++offset) {
      const Point f(static_cast<double>(offset % tile_bins) / tile_side,
                    bin_frequency(offset / tile_bins, tile_side));
      if (longer_axis(f) > highest_tile_frequency || (f.real() == 0 && f.imag() <= 0)) continue;
      const double radius = std::abs(f) * tile_side;
      const std::size_t sector =
          radius < least_sectored_radius ? 0 : wrapped(std::lround(std::arg(f) / (pi / 4)), 4);
      by_place[{static_cast<int>(2 * std::log2(radius)), sector}].push_back(
          {offset, static_cast<float>(2 * pi * f.imag()), static_cast<float>(2 * pi * f.real())});
    }
    std::vector<std::vector<BandBin>> list;
    list.reserve(by_place.size());
    for (auto& entry : by_place) list.push_back(std::move(entry.second));
    return list;
  }();
  return bands;
}

/// The normal equations for the shift that is left: [xx xy; xy yy] shift = pull.
template <class T>
struct ShiftEquations {
  T xx = 0;
  T xy = 0;
  T yy = 0;
  std::complex<T> pull = 0;

  void add(T weight, const ShiftEquations<float>& other) {
    xx += weight * other.xx;
    xy += weight * other.xy;
    yy += weight * other.yy;
    pull += weight * std::complex<T>(other.pull);
  }
  Point times(Point shift) const {
    return {xx * shift.real() + xy * shift.imag(), xy * shift.real() + yy * shift.imag()};
  }
};

/// Sums over one band of one tile.
struct BandSums {
  float power_a = 0;
  float power_b = 0;
  float in_phase = 0;
  ShiftEquations<float> equations;
};

BandSums sum_band(const std::vector<BandBin>& band, const Complex* a, const Complex* b, const Complex* undo) {
  BandSums sums;
  for (const auto& [i, wy, wx] : band) {
    const Complex cross = times(times(std::conj(a[i]), b[i]), undo[i]);
    sums.power_a += power_of(a[i]);
    sums.power_b += power_of(b[i]);
    sums.in_phase += cross.real();
    sums.equations.xx += wx * wx * cross.real();
    sums.equations.xy += wx * wy * cross.real();
    sums.equations.yy += wy * wy * cross.real();
    sums.equations.pull -= Complex(wx * cross.imag(), wy * cross.imag());
  }
  return sums;
}

/// [tiles, bands]. A plain shift needs no interpolation: the phases and the windows move by its fraction
/// instead. Windows that stood still would pull a blurred image's shift towards whole pixels.
Array<BandSums> band_sums(Engine& engine, const Pixels& a, const Pixels& b, const Motion& placed,
                          Point fraction, const Tiling& tiling) {
  const auto& bands = coherence_bands();
  const TileWindow window_a(tiling, -fraction / 2.0);
  const TileWindow window_b(tiling, fraction / 2.0);
  std::vector<Complex> undo(tile_side * tile_bins);
  for (const auto& band : bands) {
    for (const auto& [i, wy, wx] : band)
      undo[i] = std::polar(1.0F, static_cast<float>(wy * fraction.imag() + wx * fraction.real()));
  }
  Array<BandSums> sums({tiling.corners.size(), bands.size()});
  constexpr std::size_t tiles_per_task = 16;
  engine.pool().for_ranges(tiling.corners.size(), tiles_per_task, [&](std::size_t begin, std::size_t end) {
    RealFft<float> fft(engine, {tile_side, tile_side}, 2);
    Array<float> tiles({2, fft.size()}, 0);
    Array<Complex> bins({2, fft.bin_count()});
    for (std::size_t i = begin; i < end; ++i) {
      sample_image(a, {1, tiling.corners[i]}, tiling.height, tiling.width, tiles.row(0), tile_side);
      sample_image(b, {placed.gain, placed(tiling.corners[i])}, tiling.height, tiling.width, tiles.row(1),
                   tile_side);
      window_a.apply(tiles.row(0));
      window_b.apply(tiles.row(1));
      fft.forward(tiles, bins);
      for (std::size_t band = 0; band < bands.size(); ++band)
        sums.row(i)[band] = sum_band(bands[band], bins.row(0), bins.row(1), undo.data());
    }
  });
  return sums;
}

/// Huber's weights for the tiles in one band. No tile adds more noise than a few usual ones do, so a hot
/// pixel, lettering or something that moves by itself cannot outvote the rest.
std::vector<double> tile_weights(const Array<BandSums>& sums, std::size_t band) {
  // In medians. Where the noise is even, nearly all tiles are below it and keep their whole weight.
  constexpr double huber_limit = 2;
  std::vector<double> noises(sums.shape()[0]);
  for (std::size_t tile = 0; tile < noises.size(); ++tile) {
    const BandSums& sum = sums.row(tile)[band];
    noises[tile] =
        std::sqrt((1 + least_noise_share) * sum.power_a * sum.power_b - square<double>(sum.in_phase));
  }
  std::vector<double> seen = noises;
  std::erase_if(seen, [](double noise) { return !(noise > 0); });
  const double limit = seen.empty() ? 0 : huber_limit * percentile(std::move(seen), 0.5);
  for (double& noise : noises) noise = noise > limit ? limit / noise : 1;
  return noises;
}

/// Each tile's equations, summed over the bands and scaled to Fisher information.
std::vector<ShiftEquations<double>> tile_equations(const Array<BandSums>& sums, const Tiling& tiling) {
  // The window's leakage agrees with any estimate, so bins this far below the mean power must not count.
  constexpr double leakage_share = 2e-3;
  const auto& bands = coherence_bands();
  std::vector<ShiftEquations<double>> tiles(tiling.corners.size());
  std::vector<double> powers(tiles.size());
  for (std::size_t tile = 0; tile < tiles.size(); ++tile)
    powers[tile] = sum_in_lanes(bands.size(), [&](std::size_t band) { return sums.row(tile)[band].power_a; });
  for (std::size_t band = 0; band < bands.size(); ++band) {
    const std::vector<double> weights = tile_weights(sums, band);
    const auto bins = static_cast<double>(bands[band].size());
    double in_phase = 0;
    double power_a = 0;
    double power_b = 0;
    ShiftEquations<double> pooled;
    for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
      const BandSums& sum = sums.row(tile)[band];
      in_phase += weights[tile] * sum.in_phase;
      power_a +=
          weights[tile] * (sum.power_a + leakage_share * powers[tile] * bins / (tile_side * tile_bins));
      power_b += weights[tile] * sum.power_b;
      pooled.add(weights[tile], sum.equations);
    }
    if (!(in_phase > 0)) continue;
    // Padding and overlap make bins and tiles less than independent.
    const double looks = bins * static_cast<double>(tiles.size() * tiling.height * tiling.width) *
                         square(tile_spacing / tile_side);
    // Among dozens of bands chance goes further than in one, so only half of the looks count against it.
    const double scale =
        2 * looks * phase_weight(square(in_phase) / (power_a * power_b), looks / 2) / in_phase;
    // Fringes or a sensor's pattern are coherent at a wrong shift, so a band that pulls far harder than its
    // noise explains loses its weight (Cauchy's weights).
    const double misfit = scale * power_of(pooled.pull) / std::abs(pooled.xx + pooled.yy);
    const double weight = scale / (1 + misfit / square(usual_deviations));
    for (std::size_t tile = 0; weight > 0 && tile < tiles.size(); ++tile)
      tiles[tile].add(weight * weights[tile], sums.row(tile)[band].equations);
  }
  return tiles;
}

/// A displacement of shift + turn * arm, so that both parts are in pixels.
struct FitStep {
  Point shift = 0;
  Point turn = 0;
  double error = HUGE_VAL;
  double turn_error = HUGE_VAL;

  double length() const { return std::hypot(std::abs(shift), std::abs(turn)); }
};

double dot(Point a, Point b) { return a.real() * b.real() + a.imag() * b.imag(); }

/// Weighted least squares, by Gauss-Jordan elimination.
FitStep solve_step(const std::vector<ShiftEquations<double>>& tiles, const Tiling& tiling, Freedom freedom) {
  const std::size_t size = freedom == Freedom::shift ? 2 : 4;
  std::array<std::array<double, 4>, 4> matrix{};
  std::array<double, 4> pull{};
  for (std::size_t i = 0; i < size; ++i) matrix[i][i] = 1 / square(prior_error);
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    // How each unknown moves the tile.
    const std::array<Point, 4> moves{1, Point(0, 1), tiling.arm(tile), times(tiling.arm(tile), Point(0, 1))};
    for (std::size_t i = 0; i < size; ++i) {
      pull[i] += dot(moves[i], tiles[tile].pull);
      for (std::size_t j = 0; j < size; ++j) matrix[i][j] += dot(moves[i], tiles[tile].times(moves[j]));
    }
  }
  for (std::size_t k = 0; k < size; ++k) {
    const double pivot = std::exchange(matrix[k][k], 1);
    if (!(pivot > 0)) return {};
    for (double& entry : matrix[k]) entry /= pivot;
    for (std::size_t i = 0; i < size; ++i) {
      const double factor = i == k ? 0 : std::exchange(matrix[i][k], 0);
      for (std::size_t j = 0; j < size; ++j) matrix[i][j] -= factor * matrix[k][j];
    }
  }
  const auto unknown = [&](std::size_t i) {
    return std::inner_product(pull.begin(), pull.end(), matrix[i].begin(), 0.0);
  };
  // A single row or column says nothing about the way across it.
  const double has_x = tiling.width > 1 ? 1 : 0;
  const double has_y = tiling.height > 1 ? 1 : 0;
  const double turn_variance = matrix[2][2] + matrix[3][3];
  return {{has_x * unknown(0), has_y * unknown(1)},
          {unknown(2), unknown(3)},
          std::sqrt(has_x * matrix[0][0] + has_y * matrix[1][1] + turn_variance),
          std::sqrt(turn_variance)};
}

/// The test of fit: what the tiles' own shifts say against a step that they have in common.
Fit judged_fit(const std::vector<ShiftEquations<double>>& tiles, const Tiling& tiling, const FitStep& step,
               const Motion& motion) {
  // Aliasing alone makes clean tiles stray by a few hundredths of a pixel. The phases understate a large
  // misfit, so anything more is worth a closer look.
  constexpr double least_misfit = 0.07;
  double squares = 0;
  double information = 0;
  double leverage = 0;
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    const ShiftEquations<double>& own = tiles[tile];
    squares += power_of(own.pull - own.times(step.shift + step.turn * tiling.arm(tile)));
    information += own.xx + own.yy;
    leverage += (square(own.xx) + 2 * square(own.xy) + square(own.yy)) / 2;
  }
  if (!(information > 0)) return {motion};
  // Noise alone makes the squares add up to the information.
  const double excess = std::max(1.0, squares / information);
  const bool is_scattered = excess > 1 + usual_deviations / std::sqrt(tiles.size()) &&
                            squares - information > square(least_misfit) * leverage;
  // A slight turn shows sooner in all tiles together than in their scatter.
  const FitStep free = solve_step(tiles, tiling, Freedom::similarity);
  const bool wants_turn =
      std::abs(free.turn - step.turn) > std::max(least_misfit, usual_deviations * free.turn_error);
  const double turn = std::abs(motion.gain - 1.0) * tiling.radius;
  return {motion, step.error * std::sqrt(excess),
          turn > significant_misfit * free.turn_error * std::sqrt(excess) ? turn : 0,
          is_scattered || wants_turn, static_cast<double>(tiles.size() * tiling.height * tiling.width)};
}

/// Gauss-Newton steps, on more and more tiles.
Fit refine_part(Engine& engine, const Pixels& a, const Pixels& b, const Motion& start, Freedom freedom,
                Part part, double wanted_error) {
  constexpr std::size_t fewest_tiles = 32;
  // Enough for a hundredth of a pixel in any image that can be matched at all.
  constexpr std::size_t most_tiles = 8192;
  constexpr int most_rounds = 16;
  // Phases tell the way to go for about this many pixels.
  constexpr double longest_step = 1.5;
  // Each step leaves about a quarter of the way, so after one of this share of the error little is left.
  constexpr double settled_share = 1.0 / 6;
  Fit fit{start};
  std::size_t wanted_tiles = fewest_tiles;
  for (int round = 0; round < most_rounds; ++round) {
    const Motion& motion = fit.motion;
    const Motion placed = motion.is_shift() ? Motion{1, nearest_pixel(motion.offset)} : motion;
    const Tiling tiling(a, b, placed, freedom, part, wanted_tiles);
    if (tiling.corners.empty()) break;
    const auto tiles =
        tile_equations(band_sums(engine, a, b, placed, motion.offset - placed.offset, tiling), tiling);
    const FitStep step = solve_step(tiles, tiling, freedom);
    const double share = std::min(1.0, longest_step / step.length());
    fit = judged_fit(tiles, tiling, step,
                     Motion::between(tiling.centre, motion(tiling.centre + share * step.shift),
                                     motion.gain * (1.0 + share * step.turn / tiling.radius)));
    // More tiles cost more, so they wait until the steps are down to the noise.
    const bool needs_tiles = step.error > wanted_error && !tiling.is_complete && wanted_tiles < most_tiles;
    if (step.length() >
        std::max(wanted_error, std::min(step.error, prior_error) * (needs_tiles ? 2 : settled_share)))
      continue;
    if (!needs_tiles) break;
    const double shortfall = std::max(2.0, square(step.error / wanted_error));
    wanted_tiles =
        static_cast<std::size_t>(std::min(shortfall * static_cast<double>(wanted_tiles), double{most_tiles}));
  }
  return fit;
}

}  // namespace

Fit refine(Engine& engine, const Pixels& a, const Pixels& b, const Motion& start, Freedom freedom,
           double wanted_error) {
  return refine_part(engine, a, b, start, freedom, {}, wanted_error);
}

double deformation(Engine& engine, const Pixels& a, const Pixels& b, const Motion& motion) {
  constexpr std::size_t parts_across = 3;
  constexpr double wanted_error = 0.1;
  std::vector<double> distances;
  for (std::size_t index = 0; index < square(parts_across); ++index) {
    const Fit own = refine_part(engine, a, b, motion, Freedom::shift, {parts_across, index}, wanted_error);
    if (own.error < prior_error)
      distances.push_back(std::abs(own.motion.offset - motion.offset) - 2 * own.error);
  }
  return distances.empty() ? 0 : percentile(std::move(distances), 0.75);
}

}  // namespace phasor::registration
