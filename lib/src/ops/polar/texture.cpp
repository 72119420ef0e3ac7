#include "phasor/texture.hpp"

#include <algorithm>
#include <cmath>

#include "backends/gradient.hpp"
#include "core/listener.hpp"
#include "core/numeric.hpp"
#include "dsp/spikes.hpp"
#include "ops/fft/planes.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

constexpr double gradient_sigma = 1;
/// The means of blocks of this side keep the large shapes, which blur hardly changes, and little of the
/// noise.
constexpr std::size_t contrast_block = 32;
/// Of the mean. Blur wipes out a fine texture's contrast, and lettering or column noise would then pass for
/// detail.
constexpr double least_contrast = 0.15;

/// The structure tensor: sums of gx², gy² and gx gy.
struct Tensor {
  double xx = 0;
  double yy = 0;
  double xy = 0;

  void operator+=(const Tensor& other) { *this = {xx + other.xx, yy + other.yy, xy + other.xy}; }
  double energy() const { return xx + yy; }
  Tensor in_scene(const PixelSize& pixel) const {
    return {xx, yy * square(pixel.x / pixel.y), xy * pixel.x / pixel.y};
  }
  double coherence() const {
    return energy() > 0 ? std::min(1.0, std::hypot(xx - yy, 2 * xy) / energy()) : 0;
  }
  /// The gradient's direction is measured with y downward, and the fibres run across it.
  double orientation_deg() const {
    return std::fmod(270 - std::atan2(2 * xy, xx - yy) / 2 * degrees_per_radian, 180);
  }
};

Tensor tensor_of(const float* gx, const float* gy, std::size_t count) {
  return {sum_in_lanes(count, [=](std::size_t x) { return square<double>(gx[x]); }),
          sum_in_lanes(count, [=](std::size_t x) { return square<double>(gy[x]); }),
          sum_in_lanes(count, [=](std::size_t x) { return double{gx[x]} * gy[x]; })};
}

/// Sums over the pixels of a tile.
struct TextureSums {
  double pixels = 0;
  Tensor tensor;
  double noise_variance = 0;

  void operator+=(const TextureSums& other) {
    pixels += other.pixels;
    tensor += other.tensor;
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
  RowSums(ThreadPool& pool, const Pixels& pixels, const Planes& planes, std::vector<std::size_t> borders)
      : pool_(pool),
        pixels_(pixels),
        planes_(planes),
        borders_(std::move(borders)),
        margin_(std::min(planes_.height, planes_.width) > smallest_trimmed_side ? border_margin : 0),
        sums_({planes_.rows(), borders_.size() - 1}, {}) {
    for_each_counted_row([&](std::size_t row, const float* gx, const float* gy) {
      for_each_run(row, [&](TextureSums& sums, std::size_t first, std::size_t count) {
        sums = {static_cast<double>(count), tensor_of(gx + first, gy + first, count)};
      });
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

  /// The tensor of a single tile, without what whole rows or columns share, and with Huber's weights on the
  /// gradients. So shading, scan lines, borders and lettering hardly count.
  Tensor robust_tensor() const {
    // Twice the RMS gradient of a usual row.
    constexpr double energy_limit = 4;
    const std::size_t count = planes_.width - 2 * margin_;
    std::vector<double> energies;
    for (const TextureSums& row : sums_) {
      if (row.tensor.energy() > 0) energies.push_back(row.tensor.energy() / row.pixels);
    }
    if (energies.empty()) return {};
    const auto limit = static_cast<float>(energy_limit * percentile(std::move(energies), 0.5));
    const std::vector<float> shared_x = column_slopes();
    std::vector<Tensor> rows(planes_.rows());
    for_each_counted_row([&](std::size_t row, const float* gx, const float* gy) {
      const auto shared_y = static_cast<float>(
          sum_in_lanes(count, [&](std::size_t x) { return gy[margin_ + x]; }) / static_cast<double>(count));
      std::vector<float> clipped(2 * count);
      for (std::size_t x = 0; x < count; ++x) {
        const Complex own(gx[margin_ + x] - shared_x[margin_ + x], gy[margin_ + x] - shared_y);
        const float weight = power_of(own) > limit ? limit / power_of(own) : 1;
        clipped[x] = weight * own.real();
        clipped[count + x] = weight * own.imag();
      }
      rows[row] = tensor_of(clipped.data(), clipped.data() + count, count);
    });
    Tensor total;
    for (const Tensor& row : rows) total += row;
    return total;
  }

 private:
  /// Mirroring bends stripes at the borders, so those pixels are left out where there are others.
  static constexpr std::size_t border_margin = 3;
  static constexpr std::size_t smallest_trimmed_side = 16;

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

  template <class Use>
  void for_each_counted_row(const Use& use) const {
    const RowSource<float> rows{nullptr, 0,
                                [this](std::size_t row, float* out) { pixels_.read_row(row, out); }};
    for_each_gradient_row<float>(pool_, planes_, rows, gaussian_taps(gradient_sigma), gradient_row<float>,
                                 [&](std::size_t row, const float* gx, const float* gy) {
                                   if (is_counted(row)) use(row, gx, gy);
                                 });
  }

  /// The mean gx of each column, which is the gradient of the mean row.
  std::vector<float> column_slopes() const {
    std::vector<float> line(planes_.width);
    std::vector<float> mean(planes_.width);
    for (std::size_t row = 0; row < planes_.rows(); ++row) {
      pixels_.read_row(row, line.data());
      for (std::size_t x = 0; x < line.size(); ++x) mean[x] += line[x] / static_cast<float>(planes_.rows());
    }
    for_each_gradient_row<float>(
        pool_, {1, 1, planes_.width}, {mean.data(), mean.size()}, gaussian_taps(gradient_sigma),
        gradient_row<float>,
        [&](std::size_t, const float* gx, const float*) { std::copy_n(gx, line.size(), line.begin()); });
    return line;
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
  const Pixels& pixels_;
  Planes planes_;
  std::vector<std::size_t> borders_;
  std::size_t margin_;
  Array<TextureSums> sums_;
};

/// One hot pixel can have more energy in its gradients than a whole soft picture.
Pixels despiked(ThreadPool& pool, const ArrayView& image, const ValueRange& range) {
  const Pixels pixels(image, range);
  std::vector<std::size_t> spikes;
  for (std::size_t plane = 0; plane < planes_of(image.shape).count; ++plane) {
    for (const std::size_t offset : find_spikes(pool, Pixels(plane_of(image, plane), range)))
      spikes.push_back(plane * pixels.area() + offset);
  }
  return without_spikes(pixels, spikes);
}

/// What sharpness is measured against. It depends on neither the exposure nor much on the blur or the noise.
double contrast_of(ThreadPool& pool, const ArrayView& image, const ValueRange& range) {
  const Planes planes = planes_of(image.shape);
  const std::size_t block =
      std::clamp<std::size_t>(std::min(planes.height, planes.width) / 4, 1, contrast_block);
  double variance = 0;
  for (std::size_t plane = 0; plane < planes.count; ++plane) {
    const Array<float> means = binned(pool, Pixels(plane_of(image, plane), range), block);
    variance += sum_in_lanes(means.size(), [&](std::size_t i) { return square<double>(means[i]); }) /
                static_cast<double>(means.size() * planes.count);
  }
  // A grating about zero has neither large shapes nor a mean, and what is left of them is rounding.
  constexpr double rounding = 1e-3;
  return std::hypot(std::sqrt(variance), least_contrast * range.mean * range.unit_scale(), rounding);
}

TextureSummary summary_of(const TextureSums& sums, double contrast, const PixelSize& pixel) {
  static const double noise_gain = noise_energy_gain(gradient_sigma);
  if (sums.tensor.energy() == 0) return {};
  const double noise = noise_gain * sums.noise_variance;
  const double gradient = std::sqrt(std::max(0.0, sums.tensor.energy() - noise) / sums.pixels);
  const Tensor scene = sums.tensor.in_scene(pixel);
  return {scene.orientation_deg(), scene.coherence(), 1 + gradient / contrast};
}

/// The test of fit: one texture gives the same direction whichever pixels count most.
void check_orientation(const Tensor& plain, const Tensor& robust, double pixels, const Listener& listener) {
  // Photographs with no texture stay below this, and fibres in as much noise as signal reach it.
  constexpr double least_coherence = 0.3;
  constexpr double tolerance_deg = 3;
  // The difference that chance makes, in degrees, times the coherence and the root of the number of pixels.
  constexpr double chance_deg = 250;
  const double apart = std::abs(std::remainder(plain.orientation_deg() - robust.orientation_deg(), 180));
  if (robust.coherence() < least_coherence ||
      apart < std::max(tolerance_deg, chance_deg / robust.coherence() / std::sqrt(pixels)))
    return;
  listener.warn({codes::swayed_orientation,
                 "strong edges, shading or scan lines sway the orientation; the rest of the image runs at " +
                     rounded(round_to_places(robust.orientation_deg(), 0)) + " degrees"});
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
  if (!(options.pixel.x > 0 && options.pixel.y > 0))
    throw Error(ErrorKind::usage, "a pixel needs a size above 0");
  require_samples(image);
  const Planes planes = planes_of(image.shape);
  const std::vector<std::size_t> down = tile_borders(planes.height, side);
  const std::vector<std::size_t> across = tile_borders(planes.width, side);
  const ValueRange range = value_range_of(engine.pool(), image);
  const Pixels pixels = despiked(engine.pool(), image, range);
  const double contrast = contrast_of(engine.pool(), image, range);
  const RowSums sums(engine.pool(), pixels, planes, across);
  TextureMap map{tile_centres(down), tile_centres(across), {}, side, options.pixel};
  for (std::size_t row = 0; row < map.rows.size(); ++row) {
    for (std::size_t column = 0; column < map.columns.size(); ++column)
      map.tiles.push_back(summary_of(sums.total(down[row], down[row + 1], column), contrast, options.pixel));
  }
  if (options.notify && map.tiles.size() == 1) {
    const TextureSums whole = sums.total(0, planes.height, 0);
    check_orientation(whole.tensor.in_scene(options.pixel), sums.robust_tensor().in_scene(options.pixel),
                      whole.pixels, Listener(options));
  }
  return map;
}

double bytes_needed(const Engine& engine, const TextureOptions& options, std::size_t height,
                    std::size_t width, std::size_t planes) {
  // Each thread holds the rows that the gradient reaches, and a few more.
  constexpr std::size_t rows_per_thread = 16;
  constexpr std::size_t row_padding = 1024;
  const std::size_t columns = options.tile > 0 ? divide_up(width, options.tile) : 1;
  const std::size_t rows = options.tile > 0 ? divide_up(height, options.tile) : 1;
  const double blocks = static_cast<double>(height) * static_cast<double>(width) / square(contrast_block);
  return blocks * sizeof(float) + static_cast<double>(planes * height) * sizeof(Tensor) +
         static_cast<double>(columns) * (static_cast<double>(planes * height) * sizeof(TextureSums) +
                                         static_cast<double>(rows) * sizeof(TextureSummary)) +
         static_cast<double>(engine.pool().size() * rows_per_thread * (width + row_padding)) * sizeof(float);
}

TextureSummary summarize_texture(Engine& engine, const ArrayView& image, const Notify& notify) {
  return map_texture(engine, image, {.notify = notify}).tiles.front();
}

}  // namespace phasor
