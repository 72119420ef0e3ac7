#pragma once

// The instruction sets that Highway compiles the kernels for.
#if defined(__x86_64__)
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSSE3 | HWY_EMU128 | HWY_SCALAR))
#else
// The kernels keep vectors in structs, which scalable vectors do not allow.
#define HWY_COMPILE_ONLY_STATIC
#endif
