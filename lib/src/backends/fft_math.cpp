#include "backends/fft_math.hpp"

#include <algorithm>
#include <bit>

#include "backends/kissfft/kiss_line.hpp"

namespace phasor {
namespace {

/// Reduced to one quadrant first, so that multiples of a quarter turn are exact.
std::complex<double> unit_root(std::size_t k, std::size_t n) {
  const double angle = pi / 2 * static_cast<double>(4 * k % n) / static_cast<double>(n);
  std::complex<double> root(std::cos(angle), -std::sin(angle));
  for (std::size_t quarter = 0; quarter < 4 * k / n; ++quarter) root = {root.imag(), -root.real()};
  return root;
}

}  // namespace

Roots::Roots(std::size_t n) {
  for (std::size_t k = 0; k < std::min(n, mask + 1); ++k) fine_.push_back(unit_root(k, n));
  for (std::size_t k = 0; k < n; k += mask + 1) coarse_.push_back(unit_root(k, n));
}

bool is_smooth(std::size_t n, std::size_t largest) {
  for (std::size_t factor = 2; factor <= largest; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n == 1;
}

std::vector<std::size_t> radices_of(std::size_t n, bool with_doubled_primes) {
  std::vector<std::size_t> radices;
  for (const std::size_t prime : {3, 5, 7}) {
    for (; n % prime == 0; n /= prime) radices.push_back(prime);
  }
  // A factor of 2 joins a 3 or a 5, as far as that saves a pass.
  std::size_t twos = std::countr_zero(n);
  const std::size_t partners = with_doubled_primes ? radices.size() - std::ranges::count(radices, 7) : 0;
  const std::size_t passes = divide_up(twos - std::min(twos, partners), 3);
  for (std::size_t i = 0; twos > 3 * passes; ++i, --twos) radices[i] *= 2;
  // Even shares: 4 x 4 is cheaper than 8 x 2.
  for (std::size_t left = passes; left > 0; twos -= twos / left--) radices.push_back(1 << twos / left);
  std::ranges::sort(radices, std::greater{});
  return radices;
}

std::size_t bluestein_length(std::size_t n) {
  std::size_t best = std::bit_ceil(2 * n - 1);
  for (const std::size_t odd : {3, 5}) best = std::min(best, odd * std::bit_ceil(divide_up(2 * n - 1, odd)));
  return best;
}

template <class T>
Array<std::complex<T>> bluestein_chirp(std::size_t n) {
  Array<std::complex<T>> chirp(Shape{n});
  const Roots roots(2 * n);
  for (std::size_t j = 0, squared = 0; j < n; squared = (squared + 2 * j + 1) % (2 * n), ++j) {
    chirp[j] = std::complex<T>(roots[squared]);
  }
  return chirp;
}

template <class T>
Array<std::complex<T>> bluestein_kernel(std::size_t n) {
  const std::size_t length = bluestein_length(n);
  const auto chirp = bluestein_chirp<T>(n);
  Array<std::complex<T>> kernel({length}, T{0});
  for (std::size_t j = 0; j < n; ++j) {
    kernel[j] = kernel[(length - j) % length] = std::conj(chirp[j]) / static_cast<T>(length);
  }
  return kernel;
}

template <class T>
Array<std::complex<T>> bluestein_spectrum(std::size_t n) {
  auto spectrum = bluestein_kernel<double>(n);
  cpu::transform_once(*make_kiss_line<double>(spectrum.size()), spectrum.data());
  return AnyArray(std::move(spectrum)).take<std::complex<T>>();
}

template Array<std::complex<float>> bluestein_spectrum(std::size_t);
template Array<std::complex<double>> bluestein_spectrum(std::size_t);
template Array<std::complex<float>> bluestein_chirp(std::size_t);
template Array<std::complex<double>> bluestein_chirp(std::size_t);
template Array<std::complex<float>> bluestein_kernel(std::size_t);
template Array<std::complex<double>> bluestein_kernel(std::size_t);

}  // namespace phasor
