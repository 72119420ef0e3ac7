#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "support/testing.hpp"

/// Images that are known in closed form, so that a test can move or blur them without interpolating.
namespace phasor::testing {

/// value(y, x) at each pixel.
template <class Value>
Array<float> image_of(std::size_t height, std::size_t width, const Value& value) {
  Array<float> image({height, width});
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x)
      image.row(y)[x] = static_cast<float>(value(static_cast<double>(y), static_cast<double>(x)));
  }
  return image;
}

/// An endless sum of waves whose power falls with frequency, as a photograph's does. Its mean is 100, and its
/// standard deviation about 25.
class Scene {
 public:
  explicit Scene(unsigned seed, double highest_frequency = 0.25) {
    constexpr int count = 160;
    constexpr double lowest_frequency = 0.008;
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> uniform;
    for (int i = 0; i < count; ++i) {
      const double frequency =
          lowest_frequency * std::pow(highest_frequency / lowest_frequency, uniform(random));
      const double angle = tau * uniform(random);
      waves_.push_back(
          {std::polar(frequency, angle), std::polar(25 * std::sqrt(2.0 / count), tau * uniform(random))});
    }
  }

  /// Pixel x + iy shows the place origin + step (x + iy), through a Gaussian blur.
  Array<float> view(std::size_t height, std::size_t width, Wide origin = 0, Wide step = 1,
                    double blur = 0) const {
    Array<float> image({height, width}, 100);
    std::vector<float> real(width);
    std::vector<float> imaginary(width);
    for (const Wave& wave : waves_) {
      const auto turn = [&](Wide place) {
        return std::polar(1.0, tau * (std::conj(wave.frequency) * place).real());
      };
      for (std::size_t x = 0; x < width; ++x) {
        const Wide value = turn(step * static_cast<double>(x));
        real[x] = static_cast<float>(value.real());
        imaginary[x] = static_cast<float>(value.imag());
      }
      const double gain = std::exp(-std::norm(tau * blur * wave.frequency) / 2);
      for (std::size_t y = 0; y < height; ++y) {
        const Complex start(gain * wave.phasor * turn(origin + step * Wide(0, static_cast<double>(y))));
        float* row = image.row(y);
        for (std::size_t x = 0; x < width; ++x)
          row[x] += start.real() * real[x] - start.imag() * imaginary[x];
      }
    }
    return image;
  }

 private:
  struct Wave {
    Wide frequency;
    Wide phasor;
  };

  std::vector<Wave> waves_;
};

/// Photon counts, with `photons` on average where the image is 100.
inline Array<float> with_shot_noise(Array<float> image, double photons, unsigned seed) {
  std::mt19937 random(seed);
  for (float& pixel : image)
    pixel = static_cast<float>(std::poisson_distribution<int>(std::max(1e-3, pixel * photons / 100))(random));
  return image;
}

inline Array<float> plus(Array<float> image, const Array<float>& other) {
  for (std::size_t i = 0; i < image.size(); ++i) image[i] += other[i];
  return image;
}

inline Array<double> scaled(const ArrayView& image, double gain, double offset = 0) {
  Array<double> result(image);
  for (double& pixel : result) pixel = pixel * gain + offset;
  return result;
}

/// The RMS difference over the pixels whose distance from the nearest border is from `inset` to below
/// `depth`.
inline double rms_difference(const ArrayView& got, const ArrayView& want, std::size_t inset = 0,
                             std::size_t depth = SIZE_MAX) {
  if (got.shape != want.shape) return HUGE_VAL;
  const Array<double> a(got);
  const Array<double> b(want);
  double sum = 0;
  double count = 0;
  for (std::size_t y = 0; y < got.shape[0]; ++y) {
    for (std::size_t x = 0; x < got.shape[1]; ++x) {
      const std::size_t distance = std::min({y, x, got.shape[0] - 1 - y, got.shape[1] - 1 - x});
      if (distance < inset || distance >= depth) continue;
      sum += std::norm(a.row(y)[x] - b.row(y)[x]);
      ++count;
    }
  }
  return std::sqrt(sum / count);
}

}  // namespace phasor::testing
