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

}  // namespace phasor
