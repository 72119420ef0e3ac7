#include "dsp/vector_loops.hpp"

#include <algorithm>

#include "dsp/wide_vectors.hpp"

namespace phasor {

void read_floats(const ArrayView& values, std::size_t offset, std::size_t count, float* out) {
  if (const auto* shorts = values.as<std::int16_t>()) {
    with_wide_vectors([=] { std::copy_n(shorts + offset, count, out); });
  } else if (const auto* bytes = values.as<std::uint8_t>()) {
    with_wide_vectors([from = bytes + offset, count, out] { std::copy_n(from, count, out); });
  } else if (const auto* floats = values.as<float>()) {
    std::copy_n(floats + offset, count, out);
  } else {
    values.read(offset, count, out);
  }
}

void split_stereo(const float* frames, std::size_t count, float* left, float* right) {
  with_wide_vectors([=] {
    for (std::size_t i = 0; i < count; ++i) {
      left[i] = frames[2 * i];
      right[i] = frames[2 * i + 1];
    }
  });
}

void merge_stereo(const float* left, const float* right, std::size_t count, float* frames) {
  with_wide_vectors([=] {
    for (std::size_t i = 0; i < count; ++i) {
      frames[2 * i] = left[i];
      frames[2 * i + 1] = right[i];
    }
  });
}

void multiply_bins(std::span<Complex> bins, const Complex* gains) {
  with_wide_vectors([=] {
    auto* a = reinterpret_cast<float*>(bins.data());
    const auto* b = reinterpret_cast<const float*>(gains);
    for (std::size_t k = 0; k < bins.size(); ++k) {
      const float real = a[2 * k] * b[2 * k] - a[2 * k + 1] * b[2 * k + 1];
      a[2 * k + 1] = a[2 * k + 1] * b[2 * k] + a[2 * k] * b[2 * k + 1];
      a[2 * k] = real;
    }
  });
}

void add_products(std::span<Complex> sums, const Complex* bins, const Complex* gains) {
  with_wide_vectors([=] {
    auto* sum = reinterpret_cast<float*>(sums.data());
    const auto* a = reinterpret_cast<const float*>(bins);
    const auto* b = reinterpret_cast<const float*>(gains);
    for (std::size_t k = 0; k < sums.size(); ++k) {
      sum[2 * k] += a[2 * k] * b[2 * k] - a[2 * k + 1] * b[2 * k + 1];
      sum[2 * k + 1] += a[2 * k + 1] * b[2 * k] + a[2 * k] * b[2 * k + 1];
    }
  });
}

void add_cross_powers(std::span<const Complex> a, double gain_a, const Complex* b, double gain_b,
                      double* sums) {
  with_wide_vectors([=] {
    const auto* x = reinterpret_cast<const float*>(a.data());
    const auto* y = reinterpret_cast<const float*>(b);
    const std::size_t bins = a.size();
    for (std::size_t k = 0; k < bins; ++k) {
      const double a_real = gain_a * x[2 * k];
      const double a_imag = gain_a * x[2 * k + 1];
      const double b_real = gain_b * y[2 * k];
      const double b_imag = gain_b * y[2 * k + 1];
      sums[k] += a_real * b_real + a_imag * b_imag;
      sums[bins + k] += a_real * b_imag - a_imag * b_real;
      sums[2 * bins + k] += a_real * a_real + a_imag * a_imag;
      sums[3 * bins + k] += b_real * b_real + b_imag * b_imag;
    }
  });
}

}  // namespace phasor
