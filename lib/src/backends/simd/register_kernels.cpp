// Highway includes this file again for each instruction set. It is apart from kernels.cpp so that the two
// compile in parallel.
#include "backends/cpu/steps.hpp"
#include "backends/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/simd/register_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128 && !HWY_HAVE_SCALABLE
#include "backends/simd/registers-inl.hpp"

namespace phasor::simd::HWY_NAMESPACE {
template <class T>
cpu::WholeFft<T> register_kernels(std::size_t rows, std::size_t n, bool real) {
  return in_registers<T>(rows, n, real);
}

template cpu::WholeFft<float> register_kernels(std::size_t, std::size_t, bool);
template cpu::WholeFft<double> register_kernels(std::size_t, std::size_t, bool);
}  // namespace phasor::simd::HWY_NAMESPACE
#endif
