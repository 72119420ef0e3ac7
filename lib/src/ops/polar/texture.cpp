#include <cmath>

#include "backends/gradient.hpp"
#include "core/numeric.hpp"
#include "ops/fft/planes.hpp"
#include "phasor/magphase.hpp"

namespace phasor {
namespace {

/// Sums of gx², gy² and gx gy.
struct Tensor {
  double xx = 0;
  double yy = 0;
  double xy = 0;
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

Tensor structure_tensor(ThreadPool& pool, const ArrayView& image, double sigma) {
  const Planes planes = planes_of(image.shape);
  // Mirroring bends stripes at the borders, so those pixels are left out where there are others.
  const std::size_t margin = std::min(planes.height, planes.width) > 16 ? 3 : 0;
  Array<Tensor> rows({planes.rows()}, {});
  for_each_gradient_row<float>(pool, planes, rows_of<float>(image), gaussian_taps(sigma), gradient_row<float>,
                               [&](std::size_t row, const float* gx, const float* gy) {
                                 const std::size_t y = row % planes.height;
                                 if (y < margin || y + margin >= planes.height) return;
                                 Tensor sum;
                                 for (std::size_t x = margin; x + margin < planes.width; ++x) {
                                   sum.xx += square<double>(gx[x]);
                                   sum.yy += square<double>(gy[x]);
                                   sum.xy += static_cast<double>(gx[x]) * gy[x];
                                 }
                                 rows[row] = sum;
                               });
  Tensor total;
  for (const Tensor& row : rows) total = {total.xx + row.xx, total.yy + row.yy, total.xy + row.xy};
  return total;
}

}  // namespace

TextureSummary summarize_texture(Engine& engine, const ArrayView& image) {
  require_float_range(image, 4);
  const Tensor fine = structure_tensor(engine.pool(), image, 1);
  const Tensor coarse = structure_tensor(engine.pool(), image, 3);
  const double energy = fine.xx + fine.yy;
  if (energy == 0 || coarse.xx + coarse.yy == 0) return {};
  // The gradient's direction is measured with y downward, and the fibres run across it.
  const double across = std::atan2(2 * fine.xy, fine.xx - fine.yy) / 2 * degrees_per_radian;
  return {std::fmod(270 - across, 180), std::min(1.0, std::hypot(fine.xx - fine.yy, 2 * fine.xy) / energy),
          std::sqrt(energy / (coarse.xx + coarse.yy))};
}

}  // namespace phasor
