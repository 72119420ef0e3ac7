// Highway includes this file again for each instruction set. Only its headers are used: loading its shared
// library would double the program's start-up time, so the choice of target at the end is ours.
#include "backends/simd/kernels.hpp"
#include "backends/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/simd/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128 && !HWY_HAVE_SCALABLE
#include "backends/simd/folded-inl.hpp"
#include "backends/simd/line-inl.hpp"
#include "backends/simd/polar-inl.hpp"
#include "backends/simd/rows-inl.hpp"
#include "backends/simd/slices-inl.hpp"

namespace phasor::simd::HWY_NAMESPACE {
/// In register_kernels.cpp.
template <class T>
cpu::WholeFft<T> register_kernels(std::size_t rows, std::size_t n, bool real);

template <class T>
constexpr FftKernels<T> fft_kernels{lanes_of<T>,         register_kernels<T>,  columns<T>,
                                    row_vector_pass<T>,  sliced_line<T>,       forward_folded<T>,
                                    inverse_folded<T>,   columns_into_rows<T>, {real_split<T>, multiply<T>},
                                    complex_rows<T>,     forward_even_rows<T>, inverse_even_rows<T>,
                                    forward_odd_rows<T>, inverse_odd_rows<T>};

constexpr Kernels named(const char* name) {
  return {name, fft_kernels<float>, fft_kernels<double>, polar, any_gradient_row};
}
}  // namespace phasor::simd::HWY_NAMESPACE
#endif

#if HWY_ONCE
namespace phasor::simd {

std::vector<const Kernels*> supported_kernels() {
  std::vector<const Kernels*> supported;
#if defined(__x86_64__)
  [[maybe_unused]] const bool has_avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
#if HWY_TARGETS & HWY_AVX3
  static constexpr Kernels avx512 = N_AVX3::named("avx512");
  if (has_avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw")) {
    supported.push_back(&avx512);
  }
#endif
#if HWY_TARGETS & HWY_AVX2
  static constexpr Kernels avx2 = N_AVX2::named("avx2");
  if (has_avx2) supported.push_back(&avx2);
#endif
#if HWY_TARGETS & HWY_SSSE3
  static constexpr Kernels ssse3 = N_SSSE3::named("ssse3");
  if (__builtin_cpu_supports("ssse3")) supported.push_back(&ssse3);
#endif
#elif defined(__aarch64__) && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128 && !HWY_HAVE_SCALABLE
  static constexpr Kernels neon = HWY_NAMESPACE::named("neon");
  supported.push_back(&neon);
#endif
  return supported;
}

}  // namespace phasor::simd
#endif
