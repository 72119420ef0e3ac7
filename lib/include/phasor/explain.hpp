#pragma once

#include <complex>
#include <optional>
#include <string>
#include <vector>

#include "phasor/compare.hpp"

namespace phasor {

/// The mistakes that a port of an operator commonly makes.
enum class Fault {
  scale,
  conjugate,
  swapped_parts,
  transposed,
  shift,
  wrap,
  byte_order,
  offset,
  bit_reversed,
  saturation
};

/// How a device stored the values of `a`, where their own type no longer shows it.
struct Storage {
  /// Of each real number, or of each part of a complex one.
  ElementType type = ElementType::int16;
  /// The stored value that became 1.
  double full_scale = 1;
};

struct Explanation {
  /// The arrays agree as they are.
  bool agrees = false;
  /// In the order of Fault. Empty if the arrays agree, and if nothing explains why they do not.
  std::vector<Fault> faults = {};
  /// Multiplies `a` to give `b`, beyond CompareOptions::scale.
  double scale = 1;
  /// How much later `a` is along each axis that is longer than 1, or else, as one number, in storage order.
  std::vector<std::ptrdiff_t> shift = {};
  /// The parts of values that wrapped around.
  std::size_t wrapped = 0;
  /// For people: the amounts, or else where the mismatches lie, and the first values that differ. It calls
  /// the arrays A and B.
  std::string sentence = {};
  /// Is added to `a`, after the scale, to give `b`.
  std::complex<double> offset = 0;
  /// The parts of values that stop at the end of the range of `a`, while `b` goes on.
  std::size_t saturated = 0;
  /// The names of other sets of as few faults that fit as well.
  std::vector<std::string> alternatives = {};

  /// "conjugate+scale", "unknown", or nothing if the arrays agree.
  std::string name() const;
};
template <>
inline constexpr auto bound_fields<Explanation> =
    std::tuple{&Explanation::agrees, &Explanation::faults,  &Explanation::scale,
               &Explanation::shift,  &Explanation::wrapped, &Explanation::sentence};

/// The smallest set of up to four faults whose undoing makes `a` agree with the reference `b`, as `compare`
/// judges it under `options`. A shift is judged where the two overlap. `a` may also have the shape of `b`
/// transposed.
Explanation explain(const ArrayView& a, const ArrayView& b, const CompareOptions& options = {},
                    std::optional<Storage> storage = {});

/// Whether `a` has another shape than `b`, but that of `b` with its axes reversed or its last two swapped.
bool has_transposed_shape(const ArrayView& a, const ArrayView& b);

}  // namespace phasor
