#include "ops/registration/tiles.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "dsp/correlation.hpp"
#include "ops/registration/window.hpp"

namespace phasor::registration {
namespace {

constexpr std::size_t tile_bins = tile_side / 2 + 1;
/// In cycles per pixel. Aliasing gathers near the Nyquist frequency.
constexpr double highest_tile_frequency = 0.4;
/// The window's leakage agrees with any estimate, so bins this far below the mean power must not count.
constexpr double leakage_share = 1e-4;

struct BandBin {
  std::size_t row;
  std::size_t column;
  /// Radians per pixel.
  float wy;
  float wx;
};

/// Bins whose coherence is measured together: sectors of rings that widen outwards, since it takes many bins
/// to tell faint detail from none, and an error costs most at high frequencies.
const std::vector<std::vector<BandBin>>& coherence_bands() {
  static const auto bands = [] {
    constexpr double rings_per_octave = 2.5;
    constexpr double least_sectored_radius = 3;
    std::map<std::pair<int, int>, std::vector<BandBin>> by_place;
    for (std::size_t row = 0; row < tile_side; ++row) {
      for (std::size_t column = 0; column < tile_bins; ++column) {
        const Point f(static_cast<double>(column) / tile_side, bin_frequency(row, tile_side));
        if (std::max(f.real(), std::abs(f.imag())) > highest_tile_frequency || (column == 0 && f.imag() <= 0))
          continue;
        const double radius = std::abs(f) * tile_side;
        const auto sector = static_cast<int>(wrapped(std::lround(std::arg(f) / (pi / 4)), 4));
        by_place[{static_cast<int>(rings_per_octave * std::log2(radius)),
                  radius < least_sectored_radius ? 0 : sector}]
            .push_back(
                {row, column, static_cast<float>(2 * pi * f.imag()), static_cast<float>(2 * pi * f.real())});
      }
    }
    std::vector<std::vector<BandBin>> list;
    list.reserve(by_place.size());
    for (auto& entry : by_place) list.push_back(std::move(entry.second));
    return list;
  }();
  return bands;
}

/// Sums over one band of one tile. C is the cross-spectrum, and w the frequency.
struct BandSums {
  float power_a = 0;
  float power_b = 0;
  float in_phase = 0;  ///< Re C
  float x = 0;         ///< wx Im C
  float y = 0;
  float xx = 0;  ///< wx wx Re C
  float xy = 0;
  float yy = 0;
};

void sum_bands(const Complex* a, const Complex* b, const Complex* undo, BandSums* out) {
  for (const std::vector<BandBin>& band : coherence_bands()) {
    BandSums sums;
    for (const BandBin& bin : band) {
      const std::size_t i = bin.row * tile_bins + bin.column;
      const Complex cross = times(times(std::conj(a[i]), b[i]), undo[i]);
      sums.power_a += power_of(a[i]);
      sums.power_b += power_of(b[i]);
      sums.in_phase += cross.real();
      sums.x += bin.wx * cross.imag();
      sums.y += bin.wy * cross.imag();
      sums.xx += bin.wx * bin.wx * cross.real();
      sums.xy += bin.wx * bin.wy * cross.real();
      sums.yy += bin.wy * bin.wy * cross.real();
    }
    *out++ = sums;
  }
}

/// The phases that take a shift out of a cross-spectrum.
Array<Complex> undoing_phases(Point shift) {
  std::array<Complex, tile_bins> across;
  for (std::size_t x = 0; x < tile_bins; ++x)
    across[x] = Complex(std::polar(1.0, 2 * pi * static_cast<double>(x) / tile_side * shift.real()));
  Array<Complex> phases({tile_side, tile_bins});
  for (std::size_t y = 0; y < tile_side; ++y) {
    const Complex down(std::polar(1.0, 2 * pi * bin_frequency(y, tile_side) * shift.imag()));
    for (std::size_t x = 0; x < tile_bins; ++x) phases.row(y)[x] = times(down, across[x]);
  }
  return phases;
}

/// [tiles, bands]. A plain shift needs no interpolation: the windows move by its fraction instead. Windows
/// that stood still would pull a blurred image's shift towards whole pixels.
Array<BandSums> band_sums(Engine& engine, const Pixels& a, const Pixels& b, const Motion& motion,
                          const Tiling& tiling, std::size_t count) {
  const Point fraction = tiling.whole_shift ? motion.offset - *tiling.whole_shift : 0;
  const TileWindow window_a(tiling.height, tiling.width, -fraction / 2.0);
  const TileWindow window_b(tiling.height, tiling.width, fraction / 2.0);
  const Array<Complex> undo = undoing_phases(fraction);
  Array<BandSums> sums({count, coherence_bands().size()});
  constexpr std::size_t tiles_per_task = 4;
  engine.pool().for_ranges(count, tiles_per_task, [&](std::size_t begin, std::size_t end) {
    RealFft<float> fft(engine, {tile_side, tile_side}, 2);
    Array<float> tile({tiling.height, tiling.width});
    Array<float> planes({2, fft.size()}, 0);
    Array<Complex> bins({2, fft.bin_count()});
    const auto cut = [&](const Pixels& image, Point corner) {
      for (std::size_t y = 0; y < tiling.height; ++y)
        image.read(std::lround(corner.imag()) + y, std::lround(corner.real()), tiling.width, tile.row(y));
    };
    for (std::size_t i = begin; i < end; ++i) {
      const Point corner = point_at(tiling.corners[i].top, tiling.corners[i].left);
      cut(a, corner);
      window_a.apply(tile.data(), planes.row(0), tile_side);
      if (tiling.whole_shift) {
        cut(b, corner + *tiling.whole_shift);
      } else {
        sample_image(b, {motion.gain, motion(corner)}, tiling.height, tiling.width, tile.data());
      }
      window_b.apply(tile.data(), planes.row(1), tile_side);
      fft.forward(planes, bins);
      sum_bands(bins.row(0), bins.row(1), undo.data(), sums.row(i));
    }
  });
  return sums;
}

/// What turns each band's sums into Fisher information: the maximum-likelihood weights of Knapp and Carter,
/// "The generalized correlation method for estimation of time delay", 1976.
std::vector<double> band_weights(const Array<BandSums>& sums, const Tiling& tiling) {
  const auto& bands = coherence_bands();
  const std::size_t tiles = sums.shape()[0];
  const auto total = [&](std::size_t band, float BandSums::*field) {
    double sum = 0;
    for (std::size_t tile = 0; tile < tiles; ++tile) sum += sums.row(tile)[band].*field;
    return sum;
  };
  double all_power = 0;
  for (std::size_t band = 0; band < bands.size(); ++band) all_power += total(band, &BandSums::power_a);
  // Padding and overlap make bins and tiles less than independent.
  const double looks_per_bin =
      static_cast<double>(tiles * tiling.height * tiling.width) * square(tiling.spacing / tile_side);
  std::vector<double> weights(bands.size());
  for (std::size_t band = 0; band < bands.size(); ++band) {
    const double in_phase = total(band, &BandSums::in_phase);
    if (!(in_phase > 0)) continue;
    const auto bins = static_cast<double>(bands[band].size());
    const double leakage = leakage_share * all_power * bins / (tile_side * tile_bins);
    const double coherence =
        square(in_phase) / ((total(band, &BandSums::power_a) + leakage) * total(band, &BandSums::power_b));
    // Among dozens of bands chance goes further than in one, so only half of the looks count against it.
    const double looks = looks_per_bin * bins;
    weights[band] = 2 * looks * phase_weight(coherence, looks / 2) / in_phase;
  }
  return weights;
}

}  // namespace

std::vector<TileShift> tile_shifts(Engine& engine, const Pixels& a, const Pixels& b, const Motion& motion,
                                   const Tiling& tiling, std::size_t count) {
  const Array<BandSums> sums = band_sums(engine, a, b, motion, tiling, count);
  const std::vector<double> weights = band_weights(sums, tiling);
  std::vector<TileShift> shifts(count);
  for (std::size_t tile = 0; tile < count; ++tile) {
    for (std::size_t band = 0; band < weights.size(); ++band) {
      const BandSums& sum = sums.row(tile)[band];
      shifts[tile].xx += weights[band] * sum.xx;
      shifts[tile].xy += weights[band] * sum.xy;
      shifts[tile].yy += weights[band] * sum.yy;
      shifts[tile].pull -= weights[band] * Point(sum.x, sum.y);
    }
  }
  return shifts;
}

}  // namespace phasor::registration
