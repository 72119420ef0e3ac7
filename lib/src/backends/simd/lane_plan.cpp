#include "backends/simd/lane_plan.hpp"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "backends/fft_math.hpp"

namespace phasor::simd {
namespace {

/// Makes an element of the powers of roots[j] from `first` on, in the order of number_in_lane.
template <class T>
void fill_lanes(T* element, std::size_t lanes, const Roots& roots, std::size_t j, std::size_t first = 0) {
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const std::complex<T> root(roots[j * (first + number_in_lane<T>(lane, lanes))]);
    element[lane] = root.real();
    element[lanes + lane] = root.imag();
  }
}

template <class T>
std::vector<std::complex<T>> prime_roots_of(std::size_t radix) {
  std::vector<std::complex<T>> table;
  const Roots roots(radix);
  for (std::size_t k = 0; k <= radix / 2; k += prime_outputs_at_once) {
    for (std::size_t q = 1; q <= radix / 2; ++q) {
      for (std::size_t i = 0; i < prime_outputs_at_once; ++i) table.emplace_back(roots[q * (k + i) % radix]);
    }
  }
  return table;
}

}  // namespace

std::vector<std::size_t> lane_radices(std::size_t n) {
  std::vector<std::size_t> radices;
  std::vector<std::size_t> primes;
  // radices_of takes the primes up to 7.
  for (std::size_t prime = largest_prime_radix; prime > 7; prime -= 2) {
    for (; n % prime == 0 && !is_smooth(prime, prime - 1); n /= prime)
      (prime <= largest_unrolled_radix ? radices : primes).push_back(prime);
  }
  for (const std::size_t radix : radices_of(n, true)) radices.push_back(radix);
  if (radices.empty()) radices.push_back(1);
  radices.insert(radices.begin() + 1, primes.begin(), primes.end());
  if (radices.size() == 1 + primes.size()) radices.push_back(1);
  return radices;
}

template <class T>
LanePlan<T>::LanePlan(std::size_t n, bool has_smallest_radix_first) : length(n), places(n) {
  const Roots roots(2 * n);
  split_factors.reserve(n);
  for (std::size_t k = 0; k < n; ++k) split_factors.emplace_back(split_factor(roots[k]));

  if (is_smooth(n, largest_prime_radix)) {
    std::size_t span = 1;
    std::vector<std::size_t> radices = lane_radices(n);
    if (has_smallest_radix_first) std::ranges::sort(radices);
    for (const std::size_t radix : radices) {
      Pass<T> pass{radix, span, {}};
      const std::size_t step = 2 * n / (span * radix);
      for (std::size_t position = 0; position < span; ++position) {
        for (std::size_t leg = 1; leg < radix; ++leg)
          pass.twiddles.emplace_back(roots[position * leg * step]);
      }
      if (radix > largest_unrolled_radix) pass.prime_roots = prime_roots_of<T>(radix);
      passes.push_back(std::move(pass));
      // Digit reversal: the inputs of leg q are those that leave q when divided by the radix.
      for (std::size_t j = span * radix; j-- > 0;) places[j] = places[j / radix] + j % radix * span;
      span *= radix;
    }
  } else {
    std::iota(places.begin(), places.end(), 0);
    padded = std::make_unique<LanePlan>(bluestein_length(n));
    chirp = bluestein_chirp<T>(n);
    const auto spectrum = bluestein_spectrum<T>(n);
    chirp_spectrum = Array<std::complex<T>>(spectrum.shape());
    for (std::size_t k = 0; k < spectrum.size(); ++k) chirp_spectrum[padded->places[k]] = spectrum[k];
    passes = {{1, 1, {}}, {1, n, {}}};
  }
}

template <class T>
Slicing<T>::Slicing(std::size_t n, std::size_t lanes) : slice(n / lanes), places{slice.places, slice.places} {
  assert(n % lanes == 0 && 2 * slice.length >= lanes && !slice.padded);
  std::reverse(places[1].begin() + 1, places[1].end());
  const Roots roots(n);
  constexpr std::size_t largest_table_bytes = 64 << 10;
  const bool is_factored = n * sizeof(std::complex<T>) > largest_table_bytes;
  const std::size_t group = lanes / 2;
  twiddles = Array<T>({is_factored ? group : slice.length, 2 * lanes});
  for (std::size_t j = 0; j < twiddles.shape()[0]; ++j) fill_lanes(twiddles.row(j), lanes, roots, j);
  if (!is_factored) return;
  group_twiddles = Array<T>({divide_up(slice.length, group), 2 * lanes});
  for (std::size_t j = 0; j < slice.length; j += group)
    fill_lanes(group_twiddles.row(j / group), lanes, roots, std::min(j, slice.length - group));
}

template <class T>
Folding<T>::Folding(std::size_t samples, std::size_t lanes)
    : column(samples / (2 * lanes)), twiddles(Shape{column.length, 2 * lanes}) {
  assert(samples % (2 * lanes) == 0 && 2 * column.length >= lanes && column.passes.back().radix > 2);
  const Roots roots(samples);
  for (std::size_t k = 0; k < column.length; ++k) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::complex<T> root(roots[k * lane]);
      twiddles.row(k)[lane] = root.real();
      twiddles.row(k)[lanes + lane] = root.imag();
    }
  }
}

template <class T>
FourStep<T>::FourStep(std::size_t height, std::size_t width, std::size_t lanes)
    : down(height), across(width) {
  assert(height >= lanes && width >= lanes && !down.padded && !across.padded);
  const Roots roots(height * width);
  const std::size_t vectors = divide_up(width, lanes);
  constexpr std::size_t largest_table_bytes = 16 << 10;
  const bool is_factored = height * width * sizeof(std::complex<T>) > largest_table_bytes;
  const auto left_of = [&](std::size_t vector) { return std::min(vector * lanes, width - lanes); };
  lane_twiddles = Array<T>({is_factored ? 1 : vectors, height, 2 * lanes});
  for (std::size_t i = 0; i < lane_twiddles.shape()[0] * height; ++i)
    fill_lanes(lane_twiddles.row(i), lanes, roots, i % height, left_of(i / height));
  if (!is_factored) return;
  vector_twiddles = Array<std::complex<T>>({vectors, height});
  for (std::size_t vector = 0; vector < vectors; ++vector) {
    for (std::size_t k = 0; k < height; ++k)
      vector_twiddles.row(vector)[k] = std::complex<T>(roots[k * left_of(vector)]);
  }
}

template struct LanePlan<float>;
template struct LanePlan<double>;
template struct Slicing<float>;
template struct Slicing<double>;
template struct Folding<float>;
template struct Folding<double>;
template struct FourStep<float>;
template struct FourStep<double>;

}  // namespace phasor::simd
