#include "backends/simd/lane_plan.hpp"

#include <cassert>
#include <numeric>

#include "backends/fft_math.hpp"

namespace phasor::simd {

template <class T>
LanePlan<T>::LanePlan(std::size_t n) : length(n), slots(n) {
  const Roots roots(2 * n);
  half_roots.reserve(n);
  for (std::size_t k = 0; k < n; ++k) half_roots.emplace_back(roots[k] * 0.5);

  if (is_smooth(n, 7)) {
    std::size_t span = 1;
    for (const std::size_t radix : radices_of(n)) {
      Pass<T> pass{radix, span, {}};
      const std::size_t step = 2 * n / (span * radix);
      for (std::size_t position = 1; position < span; ++position) {
        for (std::size_t leg = 1; leg < radix; ++leg)
          pass.twiddles.emplace_back(roots[position * leg * step]);
      }
      passes.push_back(std::move(pass));
      // Digit reversal: the inputs of leg q are those that leave q when divided by the radix.
      for (std::size_t j = span * radix; j-- > 0;) slots[j] = slots[j / radix] + j % radix * span;
      span *= radix;
    }
  } else {
    std::iota(slots.begin(), slots.end(), 0);
    padded = std::make_unique<LanePlan>(bluestein_length(n));
    chirp = bluestein_chirp<T>(n);
    const auto spectrum = bluestein_spectrum<T>(n);
    chirp_spectrum = Array<std::complex<T>>(spectrum.shape());
    for (std::size_t k = 0; k < spectrum.size(); ++k) chirp_spectrum[padded->slots[k]] = spectrum[k];
  }
  if (passes.empty()) passes.push_back({1, 1, {}});
  if (passes.size() == 1) passes.push_back({1, n, {}});
}

template <class T>
Fold<T>::Fold(std::size_t height, std::size_t width, std::size_t lanes) : down(height), across(width) {
  assert(height >= lanes && width >= lanes && !down.padded && !across.padded);
  constexpr std::size_t longest_with_whole_table = 4096;
  const bool whole = height * width <= longest_with_whole_table;
  const std::size_t strips = divide_up(height, lanes);
  lane_turns = Array<T>({whole ? strips : 1, width, 2 * lanes});
  strip_turns = Array<std::complex<T>>({whole ? 0 : strips, width});
  const Roots roots(height * width);
  for (std::size_t strip = 0; strip < strips; ++strip) {
    const std::size_t top = std::min(strip * lanes, height - lanes);
    for (std::size_t j = 0; j < width; ++j) {
      if (!whole) strip_turns.row(strip)[j] = std::complex<T>(roots[j * top]);
      for (std::size_t lane = 0; (whole || strip == 0) && lane < lanes; ++lane) {
        const std::complex<T> root(roots[j * (top + number_in_lane<T>(lane, lanes))]);
        lane_turns.row(strip * width + j)[lane] = root.real();
        lane_turns.row(strip * width + j)[lanes + lane] = root.imag();
      }
    }
  }
}

template struct LanePlan<float>;
template struct LanePlan<double>;
template struct Fold<float>;
template struct Fold<double>;

}  // namespace phasor::simd
