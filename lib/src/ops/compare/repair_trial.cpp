#include "ops/compare/repair_trial.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/complex_parts.hpp"
#include "core/numeric.hpp"
#include "core/visit.hpp"
#include "ops/compare/comparing.hpp"

namespace phasor {
namespace {

/// A guess is tried on this many of the largest elements, and on as many that are spread evenly.
constexpr std::size_t probes_of_each_kind = 128;
/// Under a loose tolerance anything agrees with anything. A repair must also account for this share of the
/// energy.
constexpr double least_explained_share = 0.75;
/// What a shift leaves to compare must hold this share of the energy.
constexpr double least_overlap_share = 0.4;

bool is_end_of_range(double size) {
  return size >= 128 && size <= 0x1p63 && size == std::floor(size) &&
         std::has_single_bit(static_cast<std::uint64_t>(size));
}

template <class Visit>
void for_each_element(const ArrayView& values, const Visit& visit) {
  std::array<std::complex<double>, 512> block{};
  for (std::size_t start = 0, size = values.size(); start < size; start += block.size()) {
    const std::size_t count = std::min(block.size(), size - start);
    values.read(start, count, block.data());
    for (std::size_t i = 0; i < count; ++i) visit(start + i, block[i]);
  }
}

}  // namespace

/// For the least-squares scale between two sets of values.
struct RepairTrial::Sums {
  double got = 0;
  double wanted = 0;
  double along = 0;

  void add(Value a, Value b) {
    if (!std::isfinite(power_of(b))) return;
    got += power_of(a);
    wanted += power_of(b);
    along += a.real() * b.real() + a.imag() * b.imag();
  }
  double scale() const { return along / got; }
  double error(bool scales) const {
    return !scales ? wanted - 2 * along + got : got > 0 ? wanted - along * scale() : wanted;
  }
};

std::vector<std::size_t> largest_elements(const ArrayView& values, std::size_t count) {
  // A heap with the least of the largest on top. Of equals, the earliest are kept.
  using Entry = std::pair<double, std::size_t>;
  const auto is_larger = [](const Entry& x, const Entry& y) {
    return x.first != y.first ? x.first > y.first : x.second < y.second;
  };
  std::vector<Entry> heap;
  for_each_element(values, [&](std::size_t offset, std::complex<double> value) {
    const double power = power_of(value);
    if (!std::isfinite(power) || (heap.size() == count && power <= heap.front().first)) return;
    heap.emplace_back(power, offset);
    std::ranges::push_heap(heap, is_larger);
    if (heap.size() <= count) return;
    std::ranges::pop_heap(heap, is_larger);
    heap.pop_back();
  });
  std::ranges::sort(heap, is_larger);
  std::vector<std::size_t> offsets(heap.size());
  std::ranges::transform(heap, offsets.begin(), &Entry::second);
  return offsets;
}

RepairTrial::RepairTrial(const ArrayView& a, const ArrayView& b, const CompareOptions& options,
                         const Storage& storage)
    : b_(b),
      options_(options),
      arrays_(a, b, storage, options.scale),
      is_complex_(is_complex(a.type) || is_complex(b.type)),
      peaks_(largest_elements(b, probes_of_each_kind)) {
  // The two kinds alternate, so that the first few probes already hold both.
  const std::size_t size = b.size();
  for (std::size_t i = 0; i < probes_of_each_kind; ++i) {
    const std::size_t spread = static_cast<std::size_t>(
        std::fmod(static_cast<double>(i + 1) * std::numbers::phi, 1) * static_cast<double>(size));
    for (const std::size_t offset : {i < peaks_.size() ? peaks_[i] : spread, spread}) {
      if (std::ranges::count(probes_, offset) == 0) probes_.push_back(offset);
    }
  }
  survey_reference(storage);
}

void RepairTrial::survey_reference(const Storage& storage) {
  double low = 0;
  double high = 0;
  for_each_element(b_, [&](std::size_t, Value value) {
    if (!std::isfinite(power_of(value))) return;
    energy_ += power_of(value);
    low = std::min({low, value.real(), value.imag()});
    high = std::max({high, value.real(), value.imag()});
  });
  const bool is_unsigned = name_of(storage.type).starts_with('u');
  const double unit = std::abs(options_.scale) / storage.full_scale;
  const double span = std::exp2(8 * size_of(storage.type)) * unit;
  const double bottom = is_unsigned ? 0 : -span / 2;
  if (is_integer(storage.type) && (low < bottom - unit || high > bottom + span)) {
    modulus_ = span;
    low_rail_ = bottom - unit / 2;
    high_rail_ = bottom + span - unit / 2;
  } else {
    // The rails are those that `b` touches, so that 12 or 24 bits in a wider type are seen too.
    if (is_end_of_range(high * storage.full_scale + 1)) high_rail_ = high;
    if (is_end_of_range(-low * storage.full_scale) || is_end_of_range(1 - low * storage.full_scale) ||
        is_unsigned)
      low_rail_ = low;
  }
  can_wrap_ = low <= low_rail_ || high >= high_rail_;
}

void RepairTrial::mask_rails(const Repair& repair, Value& got, Value& wanted) const {
  if (!repair.unwraps) return;
  const Value kept(is_at_rail(wanted.real()) ? 0 : 1, is_at_rail(wanted.imag()) ? 0 : 1);
  got = {got.real() * kept.real(), got.imag() * kept.imag()};
  wanted = {wanted.real() * kept.real(), wanted.imag() * kept.imag()};
}

bool RepairTrial::is_promising(const Repair& repair) const {
  Sums sums;
  double allowed = options_.l2 ? square(*options_.l2) * energy_ : 0;
  for (const std::size_t offset : probes_) {
    std::optional<Value> got = arrays_.at(repair, offset);
    Value wanted = arrays_.reference(offset);
    if (!got) continue;
    if (options_.period > 0 && !repair.scales)
      got = wanted + std::remainder(got->real() - wanted.real(), options_.period);
    if (!options_.l2) allowed += square(options_.atol + options_.rtol * std::sqrt(power_of(wanted)));
    mask_rails(repair, *got, wanted);
    sums.add(*got, wanted);
    // The last term covers the rounding of the sums.
    if (!(sums.error(repair.scales) <= allowed + 1e-12 * sums.wanted)) return false;
  }
  return sums.error(repair.scales) <= (1 - least_explained_share) * sums.wanted;
}

template <class T>
std::optional<Explanation> RepairTrial::verify_as(const Repair& repair) const {
  const auto as_stored = [](Value value) {
    if constexpr (is_complex_type<T>)
      return value;
    else
      return value.real();
  };
  Array<T> repaired(b_.shape);
  std::vector<bool> is_missing(repaired.size());
  Sums sums;
  double missing_energy = 0;
  for (std::size_t offset = 0; offset < repaired.size(); ++offset) {
    std::optional<Value> got = arrays_.at(repair, offset);
    Value wanted = arrays_.reference(offset);
    is_missing[offset] = !got;
    repaired[offset] = as_stored(got.value_or(0));
    if (!got) missing_energy += power_of(wanted);
    if (!got) continue;
    if (options_.period > 0 && !repair.scales)
      got = wanted + std::remainder(got->real() - wanted.real(), options_.period);
    mask_rails(repair, *got, wanted);
    sums.add(*got, wanted);
  }
  const double overlap = 1 - missing_energy / energy_;
  if (!(sums.wanted > 0 && overlap >= least_overlap_share &&
        sums.error(repair.scales) <= (1 - least_explained_share) * sums.wanted))
    return std::nullopt;

  // The elements that are taken on trust must not make the rest look closer.
  CompareOptions options{options_.atol, options_.rtol, options_.period, 1, options_.l2};
  if (options.l2) *options.l2 *= std::sqrt(modulus_ > 0 ? overlap : sums.wanted / energy_);
  Array<T> candidate(b_.shape);
  for (const double scale : repair.scales ? round_scales_near(sums.scale()) : std::vector{1.0}) {
    Explanation found{.faults = repair.faults(),
                      .scale = scale,
                      .shift = repair.shift != nullptr ? repair.shift->by : std::vector<std::ptrdiff_t>{}};
    std::size_t turned_over = 0;
    const auto unwrap = [&](double got, double wanted) {
      if (!repair.unwraps || !is_at_rail(wanted) || got == wanted) return got;
      ++found.wrapped;
      const double reach = std::isfinite(high_rail_) ? high_rail_ : wanted != 0 ? -wanted : 0;
      turned_over += std::abs(got - wanted) > reach / 2 ? 1 : 0;
      return modulus_ > 0 ? wanted + std::remainder(got - wanted, modulus_ * scale) : wanted;
    };
    for (std::size_t offset = 0; offset < repaired.size(); ++offset) {
      const Value got = Value(repaired[offset]) * scale;
      const Value wanted = arrays_.reference(offset);
      candidate[offset] =
          as_stored(is_missing[offset] ? wanted
                                       : Value(unwrap(got.real(), wanted.real()),
                                               is_complex_ ? unwrap(got.imag(), wanted.imag()) : 0));
    }
    // A value that has wrapped mostly lands far from its rail.
    const bool is_plausible = (!repair.scales || scale != 1) &&
                              (!repair.unwraps || (found.wrapped > 0 && 2 * turned_over >= found.wrapped));
    if (is_plausible && compare(candidate, b_, options).agrees) return found;
  }
  return std::nullopt;
}

std::optional<Explanation> RepairTrial::verify(const Repair& repair) const {
  return is_complex_ ? verify_as<Value>(repair) : verify_as<double>(repair);
}

}  // namespace phasor
