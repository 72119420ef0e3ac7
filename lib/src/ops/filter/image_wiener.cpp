#include <algorithm>

#include "ops/filter/image_filter.hpp"

namespace phasor::image_filter {
namespace {

/// Beyond the kernel's own reach, so that opposite edges can meet smoothly.
constexpr double spare_wiener_margin = 8;
/// The first steps remove what would ring; later ones only adjust slow slopes in the margin.
constexpr int margin_steps = 40;

/// The pixels of a padded plane that lie outside the image.
class Margin {
 public:
  Margin(const Canvas& image, const Shape& padded) {
    for (std::size_t y = 0; y < padded[0]; ++y) {
      for (std::size_t x = y < image.height ? image.width : 0; x < padded[1]; ++x)
        offsets_.push_back(y * padded[1] + x);
    }
  }

  std::vector<double> read(const Array<float>& plane) const {
    std::vector<double> values(offsets_.size());
    std::ranges::transform(offsets_, values.begin(), [&](std::size_t offset) { return plane[offset]; });
    return values;
  }

  void write(const std::vector<double>& values, Array<float>& plane) const {
    for (std::size_t i = 0; i < offsets_.size(); ++i) plane[offsets_[i]] = static_cast<float>(values[i]);
  }

 private:
  std::vector<std::size_t> offsets_;
};

double margin_dot(const std::vector<double>& a, const std::vector<double>& b) {
  return lane_sum(a.size(), [&](std::size_t i) { return a[i] * b[i]; });
}

/// A mirrored margin is not what the blur would have made, and the gain turns the difference into ripples. So
/// the margin is solved for (Reeves, "Fast image restoration without boundary artifacts", 2005): conjugate
/// gradients find the one that a blurred scene, with its power falling as 1/f², is likeliest to have.
void fit_margin(Engine& engine, const Canvas& image, const Array<Complex>& transfer, double noise_ratio,
                Array<float>& padded) {
  const std::size_t width = padded.shape()[1];
  const std::vector<double> down = curvatures(padded.shape()[0]);
  const std::vector<double> across = curvatures(width);
  PlaneFilter cost(engine, down.size(), width, [&](std::size_t y, std::size_t x) {
    const double roughness = noise_ratio * (down[y] + across[x]);
    return y + x == 0 ? 0 : roughness / (power_of(transfer.row(y)[x]) + roughness);
  });
  const Margin margin(image, padded.shape());
  Array<float> filtered;
  const auto slope_at = [&](const Array<float>& plane) {
    cost.apply([&](std::size_t y, float* out) { std::copy_n(plane.row(y), width, out); }, filtered);
    return margin.read(filtered);
  };
  std::vector<double> values = margin.read(padded);
  std::vector<double> slope = slope_at(padded);
  std::vector<double> direction = slope;
  Array<float> trial(padded.shape(), 0);
  double steepness = margin_dot(slope, slope);
  for (int step = 0; step < margin_steps; ++step) {
    margin.write(direction, trial);
    const std::vector<double> change = slope_at(trial);
    const double bend = margin_dot(direction, change);
    if (!(bend > 0 && steepness > 0)) break;
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] -= steepness / bend * direction[i];
      slope[i] -= steepness / bend * change[i];
    }
    const double before = std::exchange(steepness, margin_dot(slope, slope));
    for (std::size_t i = 0; i < values.size(); ++i)
      direction[i] = slope[i] + steepness / before * direction[i];
  }
  margin.write(values, padded);
}

}  // namespace

void apply_wiener(Engine& engine, Canvas& image, const Array<float>& psf, double noise_ratio) {
  const MirroredPlane mirror(image, static_cast<double>(psf.shape()[0]) + spare_wiener_margin,
                             static_cast<double>(psf.shape()[1]) + spare_wiener_margin);
  Array<float> padded({mirror.height(), mirror.width()});
  for_each_row(engine.pool(), mirror.height(), mirror.width(),
               [&](std::size_t y) { mirror(y, padded.row(y)); });
  Array<Complex> gains = transfer_of(engine, psf, mirror.height(), mirror.width());
  fit_margin(engine, image, gains, noise_ratio, padded);
  for (Complex& gain : gains) {
    const std::complex<double> transfer(gain);
    gain = Complex(std::conj(transfer) / (power_of(transfer) + noise_ratio));
  }
  image.copy_from(PlaneFilter(engine, mirror.width(), std::move(gains)).apply([&](std::size_t y, float* out) {
    std::copy_n(padded.row(y), mirror.width(), out);
  }));
  image.level /= 1 + noise_ratio;
}

}  // namespace phasor::image_filter
