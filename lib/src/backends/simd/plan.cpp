#include "backends/simd/plan.hpp"

#include <numeric>

#include "backends/fft_math.hpp"

namespace phasor::simd {

Plan::Plan(std::size_t n) : length(n), slots(n) {
  const Roots roots(2 * n);
  half_roots.reserve(n);
  for (std::size_t k = 0; k < n; ++k) half_roots.emplace_back(roots[k] * 0.5);

  if (!is_smooth(n, 7)) {
    std::iota(slots.begin(), slots.end(), 0);
    padded = std::make_unique<Plan>(bluestein_length(n));
    chirp = bluestein_chirp<float>(n);
    chirp_spectrum = bluestein_spectrum(n);
    return;
  }

  std::size_t span = 1;
  for (const std::size_t radix : radices_of(n)) {
    Pass pass{radix, span, {}};
    const std::size_t step = 2 * n / (span * radix);
    for (std::size_t position = 1; position < span; ++position) {
      for (std::size_t leg = 1; leg < radix; ++leg) pass.twiddles.emplace_back(roots[position * leg * step]);
    }
    passes.push_back(std::move(pass));
    // Digit reversal: the inputs of leg q are those that leave q when divided by the radix.
    for (std::size_t j = span * radix; j-- > 0;) slots[j] = slots[j / radix] + j % radix * span;
    span *= radix;
  }
}

}  // namespace phasor::simd
