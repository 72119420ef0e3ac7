#pragma once

namespace phasor {

#if defined(__x86_64__)
template <class Loops>
[[gnu::target("avx2,bmi2"), gnu::flatten]] void run_with_avx2(const Loops& loops) {
  loops();
}
#endif

/// Runs plain loops, of which x86 gets a second copy for AVX2. Neither copy fuses a multiplication with an
/// addition, so both give the same bits.
template <class Loops>
void with_wide_vectors(const Loops& loops) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return run_with_avx2(loops);
#endif
  loops();
}

}  // namespace phasor
