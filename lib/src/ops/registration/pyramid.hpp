#pragma once

#include <optional>

#include "ops/registration/registration.hpp"

namespace phasor::registration {

/// How many pixels are binned along each axis at each level, from 1 upwards, for a pair of images.
std::vector<std::size_t> level_factors(const Pixels& a, const Pixels& b);

/// The last level to try when the coarser ones leave a doubt.
std::size_t finest_searched_level(const Pixels& a, const Pixels& b, const std::vector<std::size_t>& factors);
/// The most that the levels and their searches allocate.
double search_bytes(ThreadPool& pool, const Pixels& a, const Pixels& b, bool rotation);

/// An image and its smaller copies. The image must outlive it.
class Pyramid {
 public:
  Pyramid(ThreadPool& pool, const Pixels& image, const std::vector<std::size_t>& factors);

  const Pixels& operator[](std::size_t level) const { return levels_[level]; }

 private:
  std::vector<Array<float>> copies_;
  std::vector<Pixels> levels_;
};

/// Two images at the same levels. Motions are between the full-size images.
struct ImagePair {
  Engine& engine;
  const std::vector<std::size_t>& factors;
  const Pyramid& a;
  const Pyramid& b;

  std::size_t coarsest() const { return factors.size() - 1; }
  double factor(std::size_t level) const { return static_cast<double>(factors[level]); }

  /// Refines a motion at `level` and at each finer one.
  Fit descend(std::size_t level, const Motion& start, Freedom freedom) const;

  /// The best match at any angle and scale, found at the coarsest level. See likely_gains for `sweep_side`.
  Match turned_match(std::size_t sweep_side, double max_lag) const;
};

}  // namespace phasor::registration
