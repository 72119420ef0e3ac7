#include "phasor/texture.hpp"

#include <algorithm>
#include <cmath>

#include "backends/gradient.hpp"
#include "core/numeric.hpp"
#include "dsp/pixels.hpp"
#include "ops/fft/planes.hpp"

namespace phasor {
namespace {

constexpr double fine_sigma = 1;
constexpr double coarse_sigma = 3;
/// Three standard deviations of the fine energy that is left of pure noise, as a share of the noise's own,
/// times the root of the number of pixels.
constexpr double noise_energy_doubt = 12;

/// Sums over the pixels of a tile.
struct TextureSums {
  double pixels = 0;
  /// Of gx², gy² and gx gy at the fine scale.
  double xx = 0;
  double yy = 0;
  double xy = 0;
  double coarse_energy = 0;
  double noise_variance = 0;

  void operator+=(const TextureSums& other) {
    pixels += other.pixels;
    xx += other.xx;
    yy += other.yy;
    xy += other.xy;
    coarse_energy += other.coarse_energy;
    noise_variance += other.noise_variance;
  }
};

/// The derivative of a Gaussian, which gives a ramp its own slope. Unlike Sobel's, it favours no direction.
GradientTaps gaussian_taps(double sigma) {
  GradientTaps taps;
  double weight = 0;
  double moment = 0;
  for (int i = 0; i <= 4 * sigma; ++i) {
    const double value = std::exp(-square(i / sigma) / 2);
    taps.smooth.push_back(static_cast<float>(value));
    taps.slope.push_back(static_cast<float>(i * value));
    weight += i == 0 ? value : 2 * value;
    moment += 2 * i * i * value;
  }
  for (float& tap : taps.smooth) tap /= static_cast<float>(weight);
  for (float& tap : taps.slope) tap /= static_cast<float>(moment);
  return taps;
}

/// The mean gx² + gy² of white noise of variance 1.
double noise_energy_gain(double sigma) {
  const GradientTaps taps = gaussian_taps(sigma);
  const auto squares = [](const std::vector<float>& half) {
    return 2 * sum_in_lanes(half.size(), [&](std::size_t i) { return square(half[i]); }) - square(half[0]);
  };
  return 2 * squares(taps.smooth) * squares(taps.slope);
}

/// The borders of the tiles along an axis, from 0 to `length`.
std::vector<std::size_t> tile_borders(std::size_t length, std::size_t side) {
  std::vector<std::size_t> borders{0};
  while (length - borders.back() > side && 2 * (length - borders.back() - side) >= side)
    borders.push_back(borders.back() + side);
  borders.push_back(length);
  return borders;
}

/// The sums of each row within each column of tiles.
class RowSums {
 public:
  RowSums(ThreadPool& pool, const ArrayView& image, std::vector<std::size_t> borders)
      : pool_(pool),
        pixels_(image, value_range_of(pool, image)),
        planes_(planes_of(image.shape)),
        borders_(std::move(borders)),
        // Mirroring bends stripes at the borders, so those pixels are left out where there are others.
        margin_(std::min(planes_.height, planes_.width) > 16 ? 3 : 0),
        sums_({planes_.rows(), borders_.size() - 1}, {}) {
    add_gradients(fine_sigma, [](TextureSums& sums, const float* gx, const float* gy, std::size_t count) {
      sums.pixels = static_cast<double>(count);
      sums.xx = sum_in_lanes(count, [=](std::size_t x) { return square<double>(gx[x]); });
      sums.yy = sum_in_lanes(count, [=](std::size_t x) { return square<double>(gy[x]); });
      sums.xy = sum_in_lanes(count, [=](std::size_t x) { return double{gx[x]} * gy[x]; });
    });
    add_gradients(coarse_sigma, [](TextureSums& sums, const float* gx, const float* gy, std::size_t count) {
      sums.coarse_energy =
          sum_in_lanes(count, [=](std::size_t x) { return square<double>(gx[x]) + square<double>(gy[x]); });
    });
    if (margin_ > 0) add_noise();
  }

  TextureSums total(std::size_t top, std::size_t bottom, std::size_t column) const {
    TextureSums total;
    for (std::size_t plane = 0; plane < planes_.count; ++plane) {
      for (std::size_t y = top; y < bottom; ++y) total += sums_.row(plane * planes_.height + y)[column];
    }
    return total;
  }

 private:
  bool is_counted(std::size_t row) const {
    return row % planes_.height >= margin_ && row % planes_.height + margin_ < planes_.height;
  }

  /// Calls add(sums, first, count) for the counted pixels of each tile in a row.
  template <class Add>
  void for_each_run(std::size_t row, const Add& add) {
    for (std::size_t column = 0; column + 1 < borders_.size(); ++column) {
      const std::size_t first = std::max(borders_[column], margin_);
      const std::size_t end = std::min(borders_[column + 1], planes_.width - margin_);
      if (first < end) add(sums_.row(row)[column], first, end - first);
    }
  }

  template <class Add>
  void add_gradients(double sigma, const Add& add) {
    const RowSource<float> rows{nullptr, 0,
                                [this](std::size_t row, float* out) { pixels_.read_row(row, out); }};
    for_each_gradient_row<float>(pool_, planes_, rows, gaussian_taps(sigma), gradient_row<float>,
                                 [&](std::size_t row, const float* gx, const float* gy) {
                                   if (!is_counted(row)) return;
                                   for_each_run(row,
                                                [&](TextureSums& sums, std::size_t first, std::size_t count) {
                                                  add(sums, gx + first, gy + first, count);
                                                });
                                 });
  }

  /// Second differences along both axes leave little but noise (Immerkær, "Fast noise variance estimation",
  /// 1996). Their mean square, unlike a median, also suits shot noise, which varies with the light.
  void add_noise() {
    constexpr double squared_taps = 36;
    pool_.for_ranges(
        planes_.rows(), ThreadPool::grain_for(planes_.width), [&](std::size_t begin, std::size_t end) {
          Array<float> lines({3, planes_.width});
          for (std::size_t row = begin; row < end; ++row) {
            if (!is_counted(row)) continue;
            for (const std::size_t i : {0, 1, 2}) pixels_.read_row(row + i - 1, lines.row(i));
            float* bend = lines.row(0);
            for (std::size_t x = 0; x < planes_.width; ++x) bend[x] += lines.row(2)[x] - 2 * lines.row(1)[x];
            for_each_run(row, [&](TextureSums& sums, std::size_t first, std::size_t count) {
              const float* left = bend + first - 1;
              sums.noise_variance =
                  sum_in_lanes(
                      count, [=](std::size_t x) { return square(left[x] - 2 * left[x + 1] + left[x + 2]); }) /
                  squared_taps;
            });
          }
        });
  }

  ThreadPool& pool_;
  Pixels pixels_;
  Planes planes_;
  std::vector<std::size_t> borders_;
  std::size_t margin_;
  Array<TextureSums> sums_;
};

double sharpness_of(const TextureSums& sums) {
  static const double fine_gain = noise_energy_gain(fine_sigma);
  static const double coarse_gain = noise_energy_gain(coarse_sigma);
  const double fine_noise = fine_gain * sums.noise_variance;
  const double coarse_noise = coarse_gain * sums.noise_variance;
  const double fine = sums.xx + sums.yy - fine_noise * (1 + noise_energy_doubt / std::sqrt(sums.pixels));
  return std::sqrt(std::max(1.0, fine / std::max(sums.coarse_energy - coarse_noise, coarse_noise)));
}

TextureSummary summary_of(const TextureSums& sums) {
  const double energy = sums.xx + sums.yy;
  if (energy == 0 || sums.coarse_energy == 0) return {};
  // The gradient's direction is measured with y downward, and the fibres run across it.
  const double across = std::atan2(2 * sums.xy, sums.xx - sums.yy) / 2 * degrees_per_radian;
  return {std::fmod(270 - across, 180), std::min(1.0, std::hypot(sums.xx - sums.yy, 2 * sums.xy) / energy),
          sharpness_of(sums)};
}

std::vector<double> tile_centres(const std::vector<std::size_t>& borders) {
  std::vector<double> centres;
  for (std::size_t i = 1; i < borders.size(); ++i)
    centres.push_back(static_cast<double>(borders[i - 1] + borders[i] - 1) / 2);
  return centres;
}

}  // namespace

TextureMap map_texture(Engine& engine, const ArrayView& image, const TextureOptions& options) {
  const std::size_t side = options.tile > 0 ? options.tile : SIZE_MAX;
  if (side < smallest_texture_tile)
    throw Error(ErrorKind::usage, "a tile needs a side of at least " + std::to_string(smallest_texture_tile));
  require_samples(image);
  const Planes planes = planes_of(image.shape);
  const std::vector<std::size_t> down = tile_borders(planes.height, side);
  const std::vector<std::size_t> across = tile_borders(planes.width, side);
  const RowSums sums(engine.pool(), image, across);
  TextureMap map{tile_centres(down), tile_centres(across), {}, side};
  for (std::size_t row = 0; row < map.rows.size(); ++row) {
    for (std::size_t column = 0; column < map.columns.size(); ++column)
      map.tiles.push_back(summary_of(sums.total(down[row], down[row + 1], column)));
  }
  return map;
}

double bytes_needed(const Engine& engine, const TextureOptions& options, std::size_t height,
                    std::size_t width, std::size_t planes) {
  // Each thread holds the rows that the coarse gradient reaches, and a few more.
  constexpr std::size_t rows_per_thread = 32;
  constexpr std::size_t row_padding = 1024;
  const std::size_t columns = options.tile > 0 ? divide_up(width, options.tile) : 1;
  const std::size_t rows = options.tile > 0 ? divide_up(height, options.tile) : 1;
  return static_cast<double>(columns) * (static_cast<double>(planes * height) * sizeof(TextureSums) +
                                         static_cast<double>(rows) * sizeof(TextureSummary)) +
         static_cast<double>(engine.pool().size() * rows_per_thread * (width + row_padding)) * sizeof(float);
}

TextureSummary summarize_texture(Engine& engine, const ArrayView& image, const Notify& notify) {
  return map_texture(engine, image, {.notify = notify}).tiles.front();
}

}  // namespace phasor
