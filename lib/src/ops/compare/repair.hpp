#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "phasor/explain.hpp"

namespace phasor {

/// How the values of `a` may have been stored.
enum class StorageOrder {
  same,
  last_two_swapped,
  /// The same of a plane whose height and width were mixed up.
  last_two_swapped_back,
  reversed,
  /// All the real parts, and then all the imaginary ones.
  parts_apart,
};

/// The indices that a radix-2 FFT left in bit-reversed order.
enum class BitReversal { none, columns, rows, both, flat };

/// Applied in this order. Conjugating before or after the swap differs by a sign.
struct PartsRepair {
  bool conjugates_first = false;
  bool swaps = false;
  bool conjugates = false;
};

struct Displacement {
  /// As Explanation::shift. Empty for none.
  std::vector<std::ptrdiff_t> by = {};
  /// What falls off one end comes back at the other.
  bool is_circular = false;
};

/// One guess at how to turn `a` back into `b`.
struct Repair {
  bool swaps_bytes = false;
  StorageOrder order = StorageOrder::same;
  const Displacement* shift = nullptr;
  PartsRepair parts = {};
  BitReversal bit_reversal = BitReversal::none;
  bool unwraps = false;
  bool unsaturates = false;
  /// The factor is fitted, or for angles may be -1.
  bool scales = false;
  bool negates = false;
  bool offsets = false;

  std::vector<Fault> faults() const;
};

/// Reads single elements of `a` as a repair would leave them, so that a wrong guess costs only a few.
class RepairedArray {
 public:
  using Value = std::complex<double>;

  RepairedArray(const ArrayView& a, const ArrayView& b, const Storage& storage, double scale);

  const Shape& shape() const { return shape_; }
  Value reference(std::size_t offset) const;
  /// What stands for `b` at `offset`, before any amount is fitted. Nothing if it was shifted out.
  std::optional<Value> at(const Repair& repair, std::size_t offset) const;

 private:
  using PartReader = double (*)(const void* data, std::size_t index);

  std::optional<std::size_t> shifted(const Displacement& shift, std::size_t offset) const;
  std::size_t bit_reversed(BitReversal reversal, std::size_t offset) const;
  std::size_t stored_at(StorageOrder order, std::size_t offset) const;
  double part(std::size_t index, bool swaps_bytes) const;

  ArrayView a_;
  ArrayView b_;
  Shape shape_;
  std::size_t size_;
  Storage storage_;
  double scale_;
  PartReader read_a_;
  PartReader read_b_;
};

}  // namespace phasor
