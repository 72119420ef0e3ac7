#pragma once

#include <complex>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "core/numeric.hpp"
#include "phasor/array.hpp"

namespace phasor {

/// exp(-2πik/n) in double, from two short tables, so that a huge n needs no huge table.
class Roots {
 public:
  explicit Roots(std::size_t n);
  /// k is below n.
  std::complex<double> operator[](std::size_t k) const { return times(coarse_[k >> bits], fine_[k & mask]); }

 private:
  static constexpr int bits = 12;
  static constexpr std::size_t mask = (std::size_t{1} << bits) - 1;
  std::vector<std::complex<double>> coarse_;
  std::vector<std::complex<double>> fine_;
};

/// (u - 1) / 2 of cpu::RealSplit, from exp(-πik/n).
constexpr std::complex<double> split_factor(std::complex<double> root) {
  return {(root.imag() - 1) / 2, -root.real() / 2};
}

/// A length with a larger prime factor needs Bluestein's algorithm.
inline constexpr std::size_t largest_prime_radix = 61;

/// Whether n has no prime factor above `largest`.
bool is_smooth(std::size_t n, std::size_t largest);

/// The radices of a transform whose length has no prime factor above 7: as few passes as possible, the
/// largest first. They are 2, 3, 4, 5, 7 and 8, and if asked for also 6 and 10.
std::vector<std::size_t> radices_of(std::size_t n, bool with_doubled_primes);

/// Bluestein's algorithm (1970) writes a transform of any length n as a convolution with a chirp:
///   X[k] = chirp[k] Σ (x[j] chirp[j]) conj(chirp[k - j]).
/// This is the length at which that convolution runs.
std::size_t bluestein_length(std::size_t n);

/// exp(-πij²/n) for j below n.
template <class T>
Array<std::complex<T>> bluestein_chirp(std::size_t n);

/// The conjugate chirp, wrapped around bluestein_length(n) and divided by it.
template <class T>
Array<std::complex<T>> bluestein_kernel(std::size_t n);

/// The spectrum of that kernel, computed in double.
template <class T = float>
Array<std::complex<T>> bluestein_spectrum(std::size_t n);

/// Plans by length. It forgets them all now and then, so that a long batch of odd sizes stays small.
template <class Plan>
class PlanCache {
 public:
  template <class Make>
  std::shared_ptr<const Plan> get(std::size_t n, Make make) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = plans_.find(n); found != plans_.end()) return found->second;
    std::shared_ptr<const Plan> plan = make();
    if (plans_.size() >= 16) plans_.clear();
    return plans_[n] = plan;
  }

 private:
  std::mutex mutex_;
  std::map<std::size_t, std::shared_ptr<const Plan>> plans_;
};

}  // namespace phasor
