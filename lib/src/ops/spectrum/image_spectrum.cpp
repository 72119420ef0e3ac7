#include "phasor/image_spectrum.hpp"

#include <cmath>
#include <numeric>

#include "core/numeric.hpp"
#include "ops/fft/planes.hpp"
#include "phasor/window.hpp"

namespace phasor {

ImageSpectrum image_spectrum(Engine& engine, const ArrayView& image, const PixelSize& pixel) {
  require_float_range(image, 1e21);
  const Planes planes = planes_of(image.shape);
  const Planes one{1, planes.height, planes.width};
  const std::vector<double> down = make_window(Window::hann, one.height);
  const std::vector<double> across = make_window(Window::hann, one.width);
  const double gain =
      std::accumulate(down.begin(), down.end(), 0.0) * std::accumulate(across.begin(), across.end(), 0.0) / 2;

  Array<float> amplitude({one.height, one.bins()}, 0);
  for (std::size_t index = 0; index < planes.count; ++index) {
    const ArrayView plane = plane_of(image, index);
    const auto mean = static_cast<float>(mean_of(plane));
    const auto windowed = [&](std::size_t y, float* out) {
      plane.read(y * one.width, one.width, out);
      const double weight = down[y] / gain;
      for (std::size_t x = 0; x < one.width; ++x)
        out[x] = static_cast<float>((out[x] - mean) * weight * across[x]);
    };
    const Array<Complex> bins = forward_planes(engine, one, {nullptr, 0, windowed});
    for (std::size_t i = 0; i < bins.size(); ++i) amplitude[i] += power_of(bins[i]);
  }
  for (float& value : amplitude) value = std::sqrt(value / static_cast<float>(planes.count));
  // A bin that is its own conjugate has no twin to add.
  const auto own_twins = [](std::size_t length) { return length % 2 == 0 ? Shape{0, length / 2} : Shape{0}; };
  for (const std::size_t y : own_twins(one.height)) {
    for (const std::size_t x : own_twins(one.width)) amplitude.row(y)[x] /= 2;
  }
  return {std::move(amplitude), one.height, one.width, pixel};
}

RadialProfile radial_profile(const ImageSpectrum& spectrum) {
  RadialProfile profile;
  double highest = std::numeric_limits<double>::infinity();
  for (const auto& [length, size] :
       {std::pair(spectrum.height, spectrum.pixel.y), {spectrum.width, spectrum.pixel.x}}) {
    if (length == 1) continue;
    profile.step = std::max(profile.step, 1 / (static_cast<double>(length) * size));
    highest = std::min(highest, 0.5 / size);
  }
  if (profile.step == 0) return {1, {0}};
  profile.power.resize(static_cast<std::size_t>(highest / profile.step + 1e-9) + 1);
  std::vector<double> counts(profile.power.size());
  for (std::size_t y = 0; y < spectrum.height; ++y) {
    const double fy = bin_frequency(y, spectrum.height) / spectrum.pixel.y;
    for (std::size_t x = 0; 2 * x <= spectrum.width; ++x) {
      const double fx = bin_frequency(x, spectrum.width) / spectrum.pixel.x;
      const auto ring = static_cast<std::size_t>(std::lround(std::sqrt(fy * fy + fx * fx) / profile.step));
      if (ring >= counts.size()) continue;
      const double twins = x == 0 || 2 * x == spectrum.width ? 1 : 2;
      profile.power[ring] += twins * square<double>(spectrum.amplitude.row(y)[x]);
      counts[ring] += twins;
    }
  }
  for (std::size_t ring = 0; ring < counts.size(); ++ring) profile.power[ring] /= std::max(counts[ring], 1.0);
  return profile;
}

}  // namespace phasor
