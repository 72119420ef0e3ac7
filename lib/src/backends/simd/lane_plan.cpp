#include "backends/simd/lane_plan.hpp"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "backends/fft_math.hpp"

namespace phasor::simd {
namespace {

/// Makes an element of the powers of roots[j], in the order of number_in_lane.
template <class T>
void fill_lanes(T* element, std::size_t lanes, const Roots& roots, std::size_t j) {
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const std::complex<T> root(roots[j * number_in_lane<T>(lane, lanes)]);
    element[lane] = root.real();
    element[lanes + lane] = root.imag();
  }
}

}  // namespace

template <class T>
LanePlan<T>::LanePlan(std::size_t n) : length(n), slots(n) {
  const Roots roots(2 * n);
  half_roots.reserve(n);
  for (std::size_t k = 0; k < n; ++k) half_roots.emplace_back(roots[k] * 0.5);

  if (is_smooth(n, 7)) {
    std::size_t span = 1;
    for (const std::size_t radix : radices_of(n, true)) {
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
Slicing<T>::Slicing(std::size_t n, std::size_t lanes)
    : slice(n / lanes), turns({slice.length, 2 * lanes}), slots{slice.slots, slice.slots} {
  assert(n % lanes == 0 && 2 * slice.length >= lanes && !slice.padded);
  std::reverse(slots[1].begin() + 1, slots[1].end());
  const Roots roots(n);
  for (std::size_t j = 0; j < slice.length; ++j) fill_lanes(turns.row(j), lanes, roots, j);
}

template <class T>
Fold<T>::Fold(std::size_t height, std::size_t width, std::size_t lanes)
    : down(height),
      across(width),
      lane_turns({width, 2 * lanes}),
      strip_turns({divide_up(height, lanes), width}) {
  assert(height >= lanes && width >= lanes && !down.padded && !across.padded);
  const Roots roots(height * width);
  for (std::size_t j = 0; j < width; ++j) fill_lanes(lane_turns.row(j), lanes, roots, j);
  for (std::size_t strip = 0; strip * lanes < height; ++strip) {
    const std::size_t top = std::min(strip * lanes, height - lanes);
    for (std::size_t j = 0; j < width; ++j) strip_turns.row(strip)[j] = std::complex<T>(roots[j * top]);
  }
}

template struct LanePlan<float>;
template struct LanePlan<double>;
template struct Slicing<float>;
template struct Slicing<double>;
template struct Fold<float>;
template struct Fold<double>;

}  // namespace phasor::simd
