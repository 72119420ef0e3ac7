#include "ops/lag/registration.hpp"
#include "phasor/error.hpp"

namespace phasor {

Array<Complex> registration::windowed_spectrum(Engine& engine, const Region& region,
                                               const std::vector<double>& down,
                                               const std::vector<double>& across, const Planes& plane) {
  const auto read = [&](std::size_t y, float* out) {
    region.image.read((region.top + y) * region.image.shape.back() + region.left, across.size(), out);
  };
  std::vector<float> line(across.size());
  read(0, line.data());
  const float first = line[0];
  double sum = 0;
  double weight = 0;
  for (std::size_t y = 0; y < down.size(); ++y) {
    read(y, line.data());
    for (std::size_t x = 0; x < across.size(); ++x) {
      sum += (line[x] - first) * down[y] * across[x];
      weight += down[y] * across[x];
    }
  }
  const double mean = first + sum / weight;
  const auto windowed = [&](std::size_t y, float* out) {
    std::fill_n(out, plane.width, 0.0F);
    if (y >= down.size()) return;
    read(y, out);
    for (std::size_t x = 0; x < across.size(); ++x)
      out[x] = static_cast<float>((out[x] - mean) * down[y] * across[x]);
  };
  return forward_planes(engine, plane, {nullptr, 0, windowed});
}

ImageLag find_image_lag(Engine& engine, const ArrayView& a, const ArrayView& b, double max_lag) {
  for (const ArrayView* image : {&a, &b}) {
    if (planes_of(image->shape).count > 1 || image->shape.empty()) {
      throw Error(ErrorKind::input,
                  "is " + format_shape(image->shape) + ", not one image; give a single page and channel");
    }
    require_float_range(*image, 1e12);
  }
  ImageLag lag = registration::search(engine, a, b, max_lag);
  if (lag.confidence > 0) registration::refine(engine, a, b, lag);
  return lag;
}

}  // namespace phasor
