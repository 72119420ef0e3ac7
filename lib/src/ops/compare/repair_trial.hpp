#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "ops/compare/repair.hpp"

namespace phasor {

/// The offsets of the `count` largest elements, the largest first.
std::vector<std::size_t> largest_elements(const ArrayView& values, std::size_t count);

/// Tests guesses at a repair: cheaply on a few elements, and then by comparing the whole arrays.
class RepairTrial {
 public:
  RepairTrial(const ArrayView& a, const ArrayView& b, const CompareOptions& options, const Storage& storage);

  const RepairedArray& arrays() const { return arrays_; }
  /// The offsets of the largest elements of `b`.
  std::span<const std::size_t> peaks() const { return peaks_; }
  /// Whether `b` reaches the end of an integer range.
  bool can_wrap() const { return can_wrap_; }

  /// Whether `a` has a limit that it could have been clipped at.
  bool can_saturate() const { return !limits_of_a_.empty(); }

  /// False only if the repair cannot make the arrays agree.
  bool is_promising(const Repair& repair) const;
  /// The amounts, if the repair does make them agree.
  std::optional<Explanation> verify(const Repair& repair) const;

 private:
  using Value = RepairedArray::Value;
  class Fit;

  void find_limits(const ArrayView& a, const Storage& storage);
  void survey_reference(const Storage& storage);
  bool is_at_rail(double part) const { return part >= high_rail_ || part <= low_rail_; }
  bool is_at_limit(double part) const { return std::ranges::count(limits_of_a_, std::abs(part)) > 0; }
  /// Adds one element to a fit, less the parts that the repair takes on trust.
  void add_to(Fit& fit, const Repair& repair, Value got, Value wanted) const;
  /// Undoes the wrapping of `parts` where `wanted` is at a rail. False if they do not look wrapped.
  bool unwrap(std::span<double> parts, std::span<const double> wanted, Explanation& found) const;
  template <class T>
  std::optional<Explanation> verify_as(const Repair& repair) const;

  ArrayView b_;
  CompareOptions options_;
  RepairedArray arrays_;
  bool is_complex_;
  std::vector<std::size_t> peaks_;
  std::vector<std::size_t> probes_;
  double energy_ = 0;
  /// The sizes of the highest and the lowest part of `a`, where they recur or end a binary range.
  std::vector<double> limits_of_a_;
  bool can_wrap_ = false;
  /// Where `b` reaches the ends of an integer range.
  double low_rail_ = -HUGE_VAL;
  double high_rail_ = HUGE_VAL;
  /// Where `b` runs past the range of the type of `a`: the length of that range. Otherwise 0.
  double modulus_ = 0;
};

}  // namespace phasor
