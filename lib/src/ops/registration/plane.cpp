#include <numeric>

#include "dsp/correlation.hpp"
#include "ops/registration/registration.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor::registration {
namespace {

/// Whitening stops this far below the mean magnitude, where the fade's own leakage would take over.
constexpr double whitening_floor = 0.01;

std::vector<float> border_fade(std::size_t length) {
  // Short, so that a small overlap along a border still counts.
  const double ramp = std::min(static_cast<double>(length) / 12, 48.0);
  std::vector<float> weights(length);
  for (std::size_t i = 0; i < length; ++i) weights[i] = static_cast<float>(end_fade(i, length, ramp));
  return weights;
}

std::vector<float> gaussian_rolloff(std::size_t length, double bandwidth) {
  constexpr double negligible = 1e-6;  // smaller gains would only make denormal numbers
  std::vector<float> gains(length);
  for (std::size_t bin = 0; bin < length; ++bin) {
    const double gain = std::exp(-square(bin_frequency(bin, length) / bandwidth));
    gains[bin] = gain > negligible ? static_cast<float>(gain) : 0;
  }
  return gains;
}

}  // namespace

Array<float> binned(ThreadPool& pool, const Pixels& image, std::size_t factor) {
  const std::size_t width = image.width() / factor;
  const float share = 1 / static_cast<float>(factor * factor);
  Array<float> means({image.height() / factor, width});
  pool.for_ranges(means.shape()[0], ThreadPool::grain_for(image.width() * factor / 2),
                  [&](std::size_t begin, std::size_t end) {
                    std::vector<float> line(image.width());
                    std::vector<float> sums(image.width());
                    for (std::size_t y = begin; y < end; ++y) {
                      image.read_row(y * factor, sums.data());
                      for (std::size_t row = 1; row < factor; ++row) {
                        image.read_row(y * factor + row, line.data());
                        for (std::size_t x = 0; x < line.size(); ++x) sums[x] += line[x];
                      }
                      float* out = means.row(y);
                      std::fill_n(out, width, 0.0F);
                      for (std::size_t column = 0; column < factor; ++column) {
                        for (std::size_t x = 0; x < width; ++x) out[x] += share * sums[x * factor + column];
                      }
                    }
                  });
  return means;
}

CorrelationPlane::CorrelationPlane(Engine& engine, std::size_t least_height, std::size_t least_width)
    : pool_(engine.pool()),
      height_(fast_length(least_height)),
      width_(fast_length(least_width)),
      fft_(engine, {height_, width_}),
      product_({height_, width_ / 2 + 1}) {}

Array<Complex> CorrelationPlane::faded_spectrum(const Array<float>& image, const std::vector<float>& down,
                                                const std::vector<float>& across) {
  // Summing distances from the first pixel makes the mean of a constant exact.
  const float first = image[0];
  double sum = 0;
  for (std::size_t y = 0; y < down.size(); ++y) {
    const float* row = image.row(y);
    sum += down[y] * sum_in_lanes(across.size(), [&](std::size_t x) { return (row[x] - first) * across[x]; });
  }
  const auto mean = static_cast<float>(first + sum / std::accumulate(down.begin(), down.end(), 0.0) /
                                                   std::accumulate(across.begin(), across.end(), 0.0));
  Array<Complex> bins(product_.shape());
  fft_.forward(
      [&](std::size_t y, float* out) {
        std::fill_n(out, width_, 0.0F);
        if (y >= down.size()) return;
        const float* row = image.row(y);
        const float weight = down[y];
        for (std::size_t x = 0; x < across.size(); ++x) out[x] = (row[x] - mean) * weight * across[x];
      },
      bins);
  return bins;
}

Array<Complex> CorrelationPlane::spectrum(const Array<float>& image) {
  return faded_spectrum(image, std::vector(image.shape()[0], 1.0F), std::vector(image.shape()[1], 1.0F));
}

Array<Complex> CorrelationPlane::phases(const Array<float>& image) {
  Array<Complex> bins = faded_spectrum(image, border_fade(image.shape()[0]), border_fade(image.shape()[1]));
  const Complex* values = bins.data();
  const double total =
      sum_in_lanes(bins.size(), [=](std::size_t i) { return std::sqrt(power_of(values[i])); });
  if (total == 0) return bins;
  const auto floor = static_cast<float>(whitening_floor * total / static_cast<double>(bins.size()));
  const std::size_t count = bins.shape()[1];
  for_each_row(pool_, height_, count, [&](std::size_t y) {
    for (Complex& bin : std::span(bins.row(y), count)) {
      const float gain = 1 / (std::sqrt(power_of(bin)) + floor);
      bin = {bin.real() * gain, bin.imag() * gain};
    }
  });
  return bins;
}

void CorrelationPlane::correlate(const Array<Complex>& a, const Array<Complex>& b, double bandwidth,
                                 Array<float>& surface) {
  if (bandwidth != bandwidth_) {
    bandwidth_ = bandwidth;
    down_ = gaussian_rolloff(height_, bandwidth);
    across_ = gaussian_rolloff(width_, bandwidth);
  }
  const std::size_t count = product_.shape()[1];
  for_each_row(pool_, height_, count, [&](std::size_t y) {
    const Complex* first = a.row(y);
    const Complex* second = b.row(y);
    Complex* out = product_.row(y);
    const float down = down_[y];
    for (std::size_t x = 0; x < count; ++x) {
      const Complex product = times({first[x].real(), -first[x].imag()}, second[x]);
      out[x] = {product.real() * down * across_[x], product.imag() * down * across_[x]};
    }
  });
  surface.resize({height_, width_});
  fft_.inverse(product_, surface);
}

}  // namespace phasor::registration
