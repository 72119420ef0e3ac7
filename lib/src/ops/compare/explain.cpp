#include "phasor/explain.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/complex_parts.hpp"
#include "core/numeric.hpp"
#include "ops/compare/comparing.hpp"
#include "ops/compare/repair_trial.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// Every shift up to this is tried along each axis. Longer ones are found from the largest elements.
constexpr std::ptrdiff_t longest_tried_shift = 32;
constexpr std::size_t matched_peaks = 4;
/// A few values can be shifted onto each other by chance.
constexpr std::size_t fewest_overlapping = 4;
/// More faults than this at once would explain anything.
constexpr std::size_t most_faults = 4;
/// These bound the cost where the probes tell little, as when only a few small elements are wrong.
constexpr std::size_t verified_elements = 1 << 20;
constexpr std::size_t fewest_verifications = 12;

/// The shifts that lay one of the largest elements of `a` on one of those of `b`.
std::vector<std::vector<std::ptrdiff_t>> shifts_between_peaks(const ArrayView& a, const RepairTrial& trial) {
  std::vector<std::vector<std::ptrdiff_t>> shifts;
  for (const std::size_t from : largest_elements(a, matched_peaks)) {
    for (const std::size_t to : trial.peaks().first(std::min(matched_peaks, trial.peaks().size()))) {
      for (const Shape& shape : {trial.arrays().shape(), Shape{a.size()}}) {
        std::vector<std::ptrdiff_t>& by = shifts.emplace_back(shape.size());
        for (std::size_t axis = shape.size(), stride = 1; axis-- > 0; stride *= shape[axis])
          by[axis] = signed_bin(
              (from / stride % shape[axis] + shape[axis] - to / stride % shape[axis]) % shape[axis],
              shape[axis]);
      }
    }
  }
  return shifts;
}

/// The shortest first. `mismatches` is of the arrays as they are.
std::vector<Displacement> likely_shifts(const ArrayView& a, const RepairTrial& trial,
                                        std::size_t mismatches) {
  const Shape& shape = trial.arrays().shape();
  std::vector<std::vector<std::ptrdiff_t>> shifts;
  for (std::ptrdiff_t size = 1; size <= longest_tried_shift; ++size) {
    for (const std::ptrdiff_t by : {size, -size}) {
      for (std::size_t axis = shape.size(); axis-- > 0;) shifts.emplace_back(shape.size())[axis] = by;
      if (shape.size() > 1) shifts.push_back({by});
    }
  }
  for (const std::vector<std::ptrdiff_t>& by : shifts_between_peaks(a, trial)) {
    if (std::ranges::count(shifts, by) == 0 &&
        std::ranges::any_of(by, [](std::ptrdiff_t step) { return step != 0; }))
      shifts.push_back(by);
  }

  std::vector<Displacement> likely;
  for (const std::vector<std::ptrdiff_t>& by : shifts) {
    std::size_t overlap = 1;
    for (std::size_t axis = 0; axis < by.size(); ++axis) {
      const std::size_t length = by.size() == 1 ? a.size() : shape[axis];
      const auto step = static_cast<std::size_t>(std::abs(by[axis]));
      overlap *= 2 * step <= length ? length - step : 0;
    }
    if (overlap == 0 || a.size() <= fewest_overlapping) continue;
    likely.push_back({by, true});
    // A shift must repair more than it hides at the ends.
    if (overlap >= fewest_overlapping && mismatches > a.size() - overlap) likely.push_back({by, false});
  }
  return likely;
}

std::vector<StorageOrder> possible_orders(const ArrayView& a, const ArrayView& b) {
  const Shape shape = squeezed(b.shape);
  const bool must_transpose = has_transposed_shape(a, b);
  std::vector<StorageOrder> orders;
  if (!must_transpose) orders.push_back(StorageOrder::same);
  if (shape.size() > 1) orders.push_back(StorageOrder::last_two_swapped);
  if (shape.size() > 1 && !must_transpose && shape.back() != shape[shape.size() - 2])
    orders.push_back(StorageOrder::last_two_swapped_back);
  if (shape.size() > 2) orders.push_back(StorageOrder::reversed);
  if (is_complex(a.type) && !must_transpose) orders.push_back(StorageOrder::parts_apart);
  return orders;
}

std::vector<BitReversal> possible_bit_reversals(const Shape& shape) {
  // Fewer than four indices are their own reversal.
  const auto can_reverse = [](std::size_t length) { return length >= 4 && std::has_single_bit(length); };
  const bool columns = shape.size() > 1 && can_reverse(shape.back());
  const bool rows = shape.size() > 1 && can_reverse(shape[shape.size() - 2]);
  std::vector<BitReversal> reversals;
  if (columns) reversals.push_back(BitReversal::columns);
  if (rows) reversals.push_back(BitReversal::rows);
  if (columns && rows) reversals.push_back(BitReversal::both);
  if (can_reverse(checked_size(shape))) reversals.push_back(BitReversal::flat);
  return reversals;
}

/// Every combination of the faults that these arrays can have, but for shifts.
std::vector<Repair> possible_repairs(const ArrayView& a, const ArrayView& b, const CompareOptions& options,
                                     const Storage& storage, const RepairTrial& trial) {
  std::vector<Repair> repairs;
  for (const StorageOrder order : possible_orders(a, b)) repairs.push_back({.order = order});
  // Adds a copy of each repair so far, for each of the values of a field.
  const auto vary = [&repairs]<class T>(T Repair::*field, const std::vector<T>& values) {
    const std::size_t count = repairs.size();
    for (const T value : values) {
      for (std::size_t i = 0; i < count; ++i) {
        Repair varied = repairs[i];
        varied.*field = value;
        if (varied.faults().size() <= most_faults && !(varied.scales && varied.negates))
          repairs.push_back(varied);
      }
    }
  };
  if (is_complex(a.type))
    vary(&Repair::parts,
         {{false, false, true}, {false, true, false}, {false, true, true}, {true, true, false}});
  if (size_of(storage.type) > 1) vary(&Repair::swaps_bytes, {true});
  if (options.period > 0) vary(&Repair::negates, {true});
  vary(&Repair::scales, {true});
  if (trial.can_wrap()) vary(&Repair::unwraps, {true});
  vary(&Repair::offsets, {true});
  vary(&Repair::bit_reversal, possible_bit_reversals(trial.arrays().shape()));
  if (trial.can_saturate()) vary(&Repair::unsaturates, {true});
  return repairs;
}

/// One explanation for each smallest set of faults that makes the arrays agree.
std::vector<Explanation> simplest_repairs(const ArrayView& a, const ArrayView& b,
                                          const CompareOptions& options, const Storage& storage,
                                          std::size_t mismatches) {
  const RepairTrial trial(a, b, options, storage);
  const std::vector<Repair> repairs = possible_repairs(a, b, options, storage, trial);
  const std::vector<Displacement> shifts = likely_shifts(a, trial, mismatches);
  std::vector<Explanation> found;
  std::size_t verifications_left = std::max(fewest_verifications, verified_elements / a.size());
  const auto try_repair = [&](const Repair& repair) {
    if (verifications_left == 0 || !trial.is_promising(repair) ||
        std::ranges::count(found, repair.faults(), &Explanation::faults) > 0)
      return;
    --verifications_left;
    if (std::optional<Explanation> explanation = trial.verify(repair))
      found.push_back(std::move(*explanation));
  };
  for (std::size_t count = 1; count <= most_faults && found.empty(); ++count) {
    for (const Repair& repair : repairs) {
      if (repair.faults().size() == count) try_repair(repair);
    }
    for (Repair repair : repairs) {
      if (repair.faults().size() + 1 != count) continue;
      for (const Displacement& shift : shifts) {
        repair.shift = &shift;
        try_repair(repair);
      }
    }
  }
  return found;
}

std::string number_text(std::complex<double> value, int digits, bool is_complex) {
  const std::string real = rounded(value.real(), digits);
  return is_complex ? real + (value.imag() < 0 ? "" : "+") + rounded(value.imag(), digits) + "i" : real;
}

std::string clause_for(Fault fault, const Explanation& found) {
  switch (fault) {
    case Fault::scale: {
      const double power = -std::log2(std::abs(found.scale));
      return "is multiplied by " + rounded(1 / found.scale, 7) +
             (power == std::round(power) && power != 0 ? " (2^" + rounded(power) + ")" : "");
    }
    case Fault::conjugate:
      return "is conjugated";
    case Fault::swapped_parts:
      return "has its real and imaginary parts swapped";
    case Fault::transposed:
      return "is stored in the other order";
    case Fault::shift: {
      if (found.shift.size() == 1)
        return "is " + counted(std::abs(found.shift[0]), "element") +
               (found.shift[0] > 0 ? " late" : " early");
      std::vector<std::string> steps;
      for (const std::ptrdiff_t step : found.shift) steps.push_back(std::to_string(step));
      return "is shifted by [" + joined(steps, ", ") + "]";
    }
    case Fault::wrap:
      return "wraps around at " + counted(found.wrapped, "value");
    case Fault::offset:
      return "is offset by " + number_text(-found.offset / found.scale, 7, found.offset.imag() != 0);
    case Fault::bit_reversed:
      return "is in bit-reversed order";
    case Fault::saturation:
      return "saturates at " + counted(found.saturated, "value");
    case Fault::byte_order:
      break;
  }
  return "has its bytes in the other order";
}

std::string element_text(const ArrayView& values, std::size_t offset, double scale) {
  std::complex<double> value;
  values.read(offset, 1, &value);
  return number_text(value * scale, fits_float32(values.type) ? 8 : 12, is_complex(values.type));
}

std::string clauses_for(const Explanation& found) {
  std::vector<std::string> clauses;
  for (const Fault fault : found.faults) clauses.push_back(clause_for(fault, found));
  return joined(clauses, " and ");
}

}  // namespace

std::string Explanation::name() const {
  constexpr std::array names{"scale", "conjugate",  "swapped-parts", "transposed",   "shift",
                             "wrap",  "byte-order", "offset",        "bit-reversed", "saturation"};
  std::vector<std::string> parts;
  for (const Fault fault : faults) parts.emplace_back(names[static_cast<std::size_t>(fault)]);
  return agrees || !parts.empty() ? joined(parts, "+") : "unknown";
}

bool has_transposed_shape(const ArrayView& a, const ArrayView& b) {
  const Shape own = squeezed(a.shape);
  Shape other = squeezed(b.shape);
  if (own == other || other.size() < 2) return false;
  if (std::equal(own.begin(), own.end(), other.rbegin(), other.rend())) return true;
  std::swap(other.back(), other[other.size() - 2]);
  return own == other;
}

Explanation explain(const ArrayView& a, const ArrayView& b, const CompareOptions& options,
                    std::optional<Storage> storage) {
  if (AnyArray copy_a, copy_b; !a.is_contiguous() || !b.is_contiguous())
    return explain(contiguous(a, copy_a), contiguous(b, copy_b), options, storage);
  if (!storage) storage = {part_type(a.type), 1};
  if (is_complex(storage->type) || !std::isnormal(storage->full_scale))
    throw Error(ErrorKind::usage, "a storage has a real type, and a full scale other than 0");
  const bool is_transposed = has_transposed_shape(a, b);
  const ArrayView as_stored{a.data, a.type, is_transposed ? b.shape : a.shape};
  const Comparison plain = compare(as_stored, b, options);
  if (plain.agrees && !is_transposed) return {.agrees = true};

  const std::vector<Explanation> fitting = simplest_repairs(a, b, options, *storage, plain.mismatches);
  Explanation found = fitting.empty() ? Explanation{} : fitting[0];
  found.sentence = fitting.empty() ? "no known fault makes A agree with B within the tolerance; " +
                                         describe_mismatches(as_stored, b, options)
                                   : "against B, A " + clauses_for(found);
  for (std::size_t i = 1; i < fitting.size(); ++i) {
    found.alternatives.push_back(fitting[i].name());
    found.sentence += "; " + fitting[i].name() + " fits as well, if A " + clauses_for(fitting[i]);
  }
  if (const std::optional<std::size_t> offset = plain.first_mismatch) {
    found.sentence += "; they first differ at " + format_position(b.shape, *offset) + ", where A has " +
                      element_text(a, *offset, options.scale) + " and B has " + element_text(b, *offset, 1);
  }
  return found;
}

}  // namespace phasor
