#include "phasor/explain.hpp"

#include <algorithm>
#include <array>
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
/// Bounds the cost where the probes tell little, as when only a few small elements are wrong.
constexpr std::size_t most_verifications = 6;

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
    // A shift must mend more than it hides at the ends.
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

/// Every combination of the faults that these arrays can have, but for shifts.
std::vector<Repair> possible_repairs(const ArrayView& a, const ArrayView& b, const Storage& storage,
                                     bool can_wrap) {
  std::vector<Repair> repairs;
  for (const StorageOrder order : possible_orders(a, b)) repairs.push_back({.order = order});
  const auto add_variants = [&repairs](std::size_t count, const auto& change) {
    for (std::size_t i = 0; i < count; ++i) change(repairs.emplace_back(Repair(repairs[i])));
  };
  const std::size_t plain = repairs.size();
  for (const PartsRepair parts :
       {PartsRepair{false, false, true}, {false, true, false}, {false, true, true}, {true, true, false}}) {
    if (is_complex(a.type)) add_variants(plain, [&](Repair& repair) { repair.parts = parts; });
  }
  if (size_of(storage.type) > 1)
    add_variants(repairs.size(), [](Repair& repair) { repair.swaps_bytes = true; });
  add_variants(repairs.size(), [](Repair& repair) { repair.scales = true; });
  if (can_wrap) add_variants(repairs.size(), [](Repair& repair) { repair.unwraps = true; });
  return repairs;
}

std::optional<Explanation> simplest_repair(const ArrayView& a, const ArrayView& b,
                                           const CompareOptions& options, const Storage& storage,
                                           std::size_t mismatches) {
  const RepairTrial trial(a, b, options, storage);
  const std::vector<Repair> repairs = possible_repairs(a, b, storage, trial.can_wrap());
  const std::vector<Displacement> shifts = likely_shifts(a, trial, mismatches);
  std::optional<Explanation> found;
  std::size_t verified = 0;
  // Small arrays cost nothing to verify.
  const std::size_t most = std::max(most_verifications, (std::size_t{1} << 20) / a.size());
  const auto works = [&](const Repair& repair) {
    return verified < most && trial.is_promising(repair) && (++verified, found = trial.verify(repair));
  };
  for (std::size_t count = 1; count <= static_cast<std::size_t>(Fault::byte_order) + 1; ++count) {
    for (const Repair& repair : repairs) {
      if (repair.faults().size() == count && works(repair)) return found;
    }
    for (Repair repair : repairs) {
      for (std::size_t i = 0, tried = repair.faults().size() + 1 == count ? shifts.size() : 0; i < tried;
           ++i) {
        repair.shift = &shifts[i];
        if (works(repair)) return found;
      }
    }
  }
  return std::nullopt;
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
    case Fault::byte_order:
      break;
  }
  return "has its bytes in the other order";
}

std::string element_text(const ArrayView& values, std::size_t offset, double scale) {
  std::complex<double> value;
  values.read(offset, 1, &value);
  value *= scale;
  const int digits = fits_float32(values.type) ? 8 : 12;
  return rounded(value.real(), digits) +
         (is_complex(values.type) ? (value.imag() < 0 ? "" : "+") + rounded(value.imag(), digits) + "i" : "");
}

}  // namespace

std::string Explanation::name() const {
  constexpr std::array names{"scale", "conjugate", "swapped-parts", "transposed",
                             "shift", "wrap",      "byte-order"};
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
  if (!storage) storage = {part_type(a.type), 1};
  if (is_complex(storage->type) || !std::isnormal(storage->full_scale))
    throw Error(ErrorKind::usage, "a storage has a real type, and a full scale other than 0");
  const bool is_turned = has_transposed_shape(a, b);
  const Comparison plain = compare({a.data, a.type, is_turned ? b.shape : a.shape}, b, options);
  if (plain.agrees && !is_turned) return {.agrees = true};

  Explanation found = simplest_repair(a, b, options, *storage, plain.mismatches).value_or(Explanation{});
  std::vector<std::string> clauses;
  for (const Fault fault : found.faults) clauses.push_back(clause_for(fault, found));
  found.sentence = clauses.empty() ? "no known fault makes A agree with B within the tolerance"
                                   : "against B, A " + joined(clauses, " and ");
  if (const std::optional<std::size_t> offset = plain.first_mismatch) {
    found.sentence += "; they first differ at " + format_position(b.shape, *offset) + ", where A has " +
                      element_text(a, *offset, options.scale) + " and B has " + element_text(b, *offset, 1);
  }
  return found;
}

}  // namespace phasor
