#include "dsp/vector_loops.hpp"

// A second copy for AVX2, which the loader picks. Sanitizers are not ready that early.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(PHASOR_SANITIZE)
#define PHASOR_WIDE_TOO [[gnu::target_clones("avx2", "default")]]
#else
#define PHASOR_WIDE_TOO
#endif

namespace phasor {

PHASOR_WIDE_TOO void split_stereo(const float* __restrict frames, std::size_t count, float* __restrict left,
                                  float* __restrict right) {
  for (std::size_t i = 0; i < count; ++i) {
    left[i] = frames[2 * i];
    right[i] = frames[2 * i + 1];
  }
}

PHASOR_WIDE_TOO void merge_stereo(const float* __restrict left, const float* __restrict right,
                                  std::size_t count, float* __restrict frames) {
  for (std::size_t i = 0; i < count; ++i) {
    frames[2 * i] = left[i];
    frames[2 * i + 1] = right[i];
  }
}

PHASOR_WIDE_TOO void multiply_bins(std::span<Complex> bins, const Complex* gains) {
  auto* __restrict a = reinterpret_cast<float*>(bins.data());
  const auto* __restrict b = reinterpret_cast<const float*>(gains);
  for (std::size_t k = 0; k < bins.size(); ++k) {
    const float real = a[2 * k] * b[2 * k] - a[2 * k + 1] * b[2 * k + 1];
    a[2 * k + 1] = a[2 * k + 1] * b[2 * k] + a[2 * k] * b[2 * k + 1];
    a[2 * k] = real;
  }
}

PHASOR_WIDE_TOO void add_products(std::span<Complex> sums, const Complex* bins, const Complex* gains) {
  auto* __restrict sum = reinterpret_cast<float*>(sums.data());
  const auto* __restrict a = reinterpret_cast<const float*>(bins);
  const auto* __restrict b = reinterpret_cast<const float*>(gains);
  for (std::size_t k = 0; k < sums.size(); ++k) {
    sum[2 * k] += a[2 * k] * b[2 * k] - a[2 * k + 1] * b[2 * k + 1];
    sum[2 * k + 1] += a[2 * k + 1] * b[2 * k] + a[2 * k] * b[2 * k + 1];
  }
}

PHASOR_WIDE_TOO void add_cross_powers(std::span<const Complex> a, double gain_a, const Complex* b,
                                      double gain_b, double* sums) {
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
}

}  // namespace phasor
