#pragma once

#include <functional>

#include "phasor/engine.hpp"
#include "phasor/fft.hpp"
#include "support/testing.hpp"

/// The definitions, written as plainly as they can be, in double precision or better.
namespace phasor::testing {

inline Wide root(std::size_t k, std::size_t n) {
  return Wide(std::polar(1.0L, -2 * std::numbers::pi_v<long double> * static_cast<long double>(k % n) /
                                   static_cast<long double>(n)));
}

inline std::vector<Wide> roots_of_unity(std::size_t n) {
  std::vector<Wide> table(n);
  for (std::size_t k = 0; k < n; ++k) table[k] = root(k, n);
  return table;
}

/// The first `bins` columns of X[k, l] for real or complex [planes, height, width], cropped or padded to
/// `rows` by `columns`.
inline Array<Wide> naive_dft(const ArrayView& samples, std::size_t bins, std::size_t rows,
                             std::size_t columns) {
  const Array<Wide> x(samples);
  const std::size_t height = x.shape()[1];
  const std::vector<Wide> down = roots_of_unity(rows);
  const std::vector<Wide> across = roots_of_unity(columns);
  Array<Wide> result({x.shape()[0], rows, bins}, 0);
  for (std::size_t plane = 0; plane < x.shape()[0]; ++plane) {
    for (std::size_t m = 0; m < std::min(height, rows); ++m) {
      for (std::size_t l = 0; l < bins; ++l) {
        Wide sum;
        for (std::size_t n = 0; n < std::min(x.shape()[2], columns); ++n)
          sum += across[l * n % columns] * x.row(plane * height + m)[n];
        for (std::size_t k = 0; k < rows; ++k) result.row(plane * rows + k)[l] += sum * down[k * m % rows];
      }
    }
  }
  return result;
}

inline Array<Wide> naive_dft(const ArrayView& samples, std::size_t bins) {
  return naive_dft(samples, bins, samples.shape[1], samples.shape[2]);
}

inline Array<Wide> naive_rfft2d(const ArrayView& samples, std::size_t rows, std::size_t columns) {
  return naive_dft(samples, columns / 2 + 1, rows, columns);
}

template <class Sample>
constexpr double plan_tolerance = sizeof(RealOf<Sample>) == 4 ? 6e-7 : 5e-15;

template <class Sample>
Array<Sample> noise_of(const Shape& shape) {
  const Array<float> parts = noise({checked_size(shape), 2}, static_cast<unsigned>(checked_size(shape)));
  return Array<Sample>(ArrayView{
      parts.data(), element_type_of<std::conditional_t<std::is_floating_point_v<Sample>, float, Complex>>(),
      shape});
}

template <class Check>
void for_each_sample_type(const Check& check) {
  check(float{});
  check(double{});
  check(Complex{});
  check(Wide{});
}

/// Runs `check` on every SIMD target and on KissFFT, or on every OpenCL device.
inline void on_every_device(bool opencl, const std::function<void(Engine&)>& check) {
  const std::vector<Device> devices = opencl ? list_devices({"opencl"}) : list_devices({"simd", "kissfft"});
  REQUIRE(devices.size() >= (opencl ? 1 : 2));
  for (const Device& device : devices) {
    INFO(device.backend << " " << device.name);
    Engine engine({device.backend, std::to_string(device.index), 3});
    check(engine);
  }
}

}  // namespace phasor::testing

/// One body as two test cases, since the OpenCL one needs a driver.
#define CONFORMANCE_TEST(name, check)                              \
  TEST_CASE(name " on the CPU") { on_every_device(false, check); } \
  TEST_CASE(name " on OpenCL", "[opencl]") { on_every_device(true, check); }
