#include "ops/compare/repair_trial.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/complex_parts.hpp"
#include "core/numeric.hpp"
#include "core/visit.hpp"
#include "ops/compare/comparing.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// A guess is tried on this many of the largest elements, and on as many that are spread evenly.
constexpr std::size_t probes_of_each_kind = 128;
/// Under a loose tolerance anything agrees with anything. A repair must also account for this share of the
/// energy.
constexpr double least_explained_share = 0.75;
/// What a shift leaves to compare must hold this share of the energy.
constexpr double least_compared_share = 0.4;

/// An offset, or limits at the two ends, would fit fewer values by chance.
constexpr double fewest_for_fit = 4;

/// Whole numbers near a fitted offset first, then that to three decimals, and at last itself.
std::vector<std::complex<double>> round_offsets_near(std::complex<double> fitted) {
  std::vector<std::complex<double>> offsets;
  for (const int places : {0, 3})
    offsets.emplace_back(round_to_places(fitted.real(), places), round_to_places(fitted.imag(), places));
  offsets.push_back(fitted);
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  return offsets;
}

/// Where the highest or the lowest of `parts` stops short of `wanted`, takes that instead. False if none
/// does.
bool unsaturate(std::span<double> parts, std::span<const double> wanted, Explanation& found) {
  const auto [low, high] = std::ranges::minmax(parts);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i] != std::min(std::max(wanted[i], low), high) || parts[i] == wanted[i]) continue;
    ++found.saturated;
    parts[i] = wanted[i];
  }
  return found.saturated > 0;
}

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

/// The least-squares scale and offset between two sets of values, as far as a repair allows them. Real and
/// imaginary parts have an offset each.
class RepairTrial::Fit {
 public:
  Fit(const Repair& repair, double period)
      : scales_(repair.scales), offsets_(repair.offsets), period_(period) {}

  void add(std::size_t part, double got, double wanted) {
    if (!std::isfinite(wanted)) return;
    if (period_ > 0 && !scales_) {
      // Angles are laid out around the first difference, as an offset may be half a turn.
      if (offsets_ && parts_[0].count == 0) pivot_ = std::remainder(got - wanted, period_);
      got = wanted + pivot_ + std::remainder(got - wanted - pivot_, period_);
    }
    PartSums& sums = parts_[part];
    sums = {sums.count + 1, sums.got + got, sums.wanted + wanted};
    got_energy_ += got * got;
    wanted_energy_ += wanted * wanted;
    product_ += got * wanted;
  }

  double count() const { return std::max(parts_[0].count, parts_[1].count); }
  double wanted_energy() const { return wanted_energy_; }
  /// The energy that a repair has to account for: about the mean, if it has an offset.
  double variation() const { return centred(wanted_energy_, &PartSums::wanted, &PartSums::wanted); }
  double scale() const { return scales_ ? product() / got_variation() : 1; }
  Value offset(double scale) const {
    const auto of = [&](const PartSums& sums) {
      return (sums.wanted - scale * sums.got) / std::max(sums.count, 1.0);
    };
    return offsets_ ? Value(of(parts_[0]), of(parts_[1])) : 0;
  }
  double error() const {
    if (!scales_) return variation() - 2 * product() + got_variation();
    return got_variation() > 0 ? variation() - product() * scale() : variation();
  }
  bool explains_enough() const { return error() <= (1 - least_explained_share) * variation(); }
  /// What rounding can leave in `error`.
  double noise() const { return 1e-12 * (wanted_energy_ + (offsets_ ? got_energy_ : 0)); }

 private:
  struct PartSums {
    double count = 0;
    double got = 0;
    double wanted = 0;
  };

  double centred(double sum, double PartSums::*x, double PartSums::*y) const {
    for (const PartSums& sums : parts_)
      sum -= offsets_ && sums.count > 0 ? sums.*x * sums.*y / sums.count : 0;
    return sum;
  }
  double got_variation() const { return centred(got_energy_, &PartSums::got, &PartSums::got); }
  double product() const { return centred(product_, &PartSums::got, &PartSums::wanted); }

  bool scales_;
  bool offsets_;
  double period_;
  double pivot_ = 0;
  std::array<PartSums, 2> parts_{};
  double got_energy_ = 0;
  double wanted_energy_ = 0;
  double product_ = 0;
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
  find_limits(a, storage);
}

void RepairTrial::find_limits(const ArrayView& a, const Storage& storage) {
  for (const double sign : {1, -1}) {
    double limit = -HUGE_VAL;
    std::size_t count = 0;
    for_each_element(a, [&](std::size_t, Value value) {
      for (const double part : {sign * value.real(), is_complex(a.type) ? sign * value.imag() : NAN}) {
        count = part > limit ? 1 : count + (part == limit ? 1 : 0);
        limit = std::max(limit, part);
      }
    });
    const double stored = std::abs(limit) * storage.full_scale;
    if (count > 1 || is_end_of_range(stored) || is_end_of_range(stored + 1))
      limits_of_a_.push_back(std::abs(limit * options_.scale));
  }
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

void RepairTrial::add_to(Fit& fit, const Repair& repair, Value got, Value wanted) const {
  const auto add = [&](std::size_t part, double got_part, double wanted_part) {
    if (!(repair.unwraps && is_at_rail(wanted_part)) && !(repair.unsaturates && is_at_limit(got_part)))
      fit.add(part, got_part, wanted_part);
  };
  add(0, got.real(), wanted.real());
  if (is_complex_) add(1, got.imag(), wanted.imag());
}

bool RepairTrial::is_promising(const Repair& repair) const {
  Fit fit(repair, options_.period);
  double allowed = options_.l2 ? square(*options_.l2) * energy_ : 0;
  for (const std::size_t offset : probes_) {
    const std::optional<Value> got = arrays_.at(repair, offset);
    const Value wanted = arrays_.reference(offset);
    if (!got) continue;
    if (!options_.l2) allowed += square(options_.atol + options_.rtol * std::sqrt(power_of(wanted)));
    add_to(fit, repair, *got, wanted);
    if (!(fit.error() <= allowed + fit.noise())) return false;
  }
  return fit.explains_enough();
}

bool RepairTrial::unwrap(std::span<double> parts, std::span<const double> wanted, Explanation& found) const {
  std::size_t far_from_rail = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!is_at_rail(wanted[i]) || parts[i] == wanted[i]) continue;
    ++found.wrapped;
    const double reach = std::isfinite(high_rail_) ? high_rail_ : -wanted[i];
    far_from_rail += std::abs(parts[i] - wanted[i]) > reach / 2 ? 1 : 0;
    parts[i] = wanted[i] + (modulus_ > 0 ? std::remainder(parts[i] - wanted[i], modulus_ * found.scale) : 0);
  }
  // A value that has wrapped mostly lands far from its rail.
  return found.wrapped > 0 && 2 * far_from_rail >= found.wrapped;
}

template <class T>
std::optional<Explanation> RepairTrial::verify_as(const Repair& repair) const {
  const auto narrowed = [](Value value) {
    if constexpr (is_complex_type<T>)
      return value;
    else
      return value.real();
  };
  const auto parts_of = [](Array<T>& values) {
    return std::span(reinterpret_cast<double*>(values.data()), values.size() * sizeof(T) / sizeof(double));
  };
  Array<T> reference(b_);
  Fit fit(repair, options_.period);
  double missing_energy = 0;
  for (std::size_t at = 0; at < reference.size(); ++at) {
    const std::optional<Value> got = arrays_.at(repair, at);
    if (got) add_to(fit, repair, *got, reference[at]);
    if (!got) missing_energy += power_of(Value(reference[at]));
  }
  const double overlap = 1 - missing_energy / energy_;
  if (!(fit.variation() > 0 && overlap >= least_compared_share && fit.explains_enough())) return std::nullopt;
  if ((repair.offsets || repair.unsaturates) && fit.count() < fewest_for_fit) return std::nullopt;

  // The elements that are taken on trust must not make the rest look closer.
  CompareOptions options{options_.atol, options_.rtol, options_.period, 1, options_.l2};
  if (options.l2) *options.l2 *= std::sqrt(modulus_ > 0 ? overlap : fit.wanted_energy() / energy_);
  Array<T> candidate(b_.shape);
  for (const double scale : repair.scales ? round_scales_near(fit.scale()) : std::vector{1.0}) {
    for (const Value offset : round_offsets_near(fit.offset(scale))) {
      if ((repair.scales && scale == 1) || (repair.offsets && offset == 0.0)) continue;
      Explanation found{.faults = repair.faults(),
                        .scale = repair.negates ? -1 : scale,
                        .shift = repair.shift != nullptr ? repair.shift->by : std::vector<std::ptrdiff_t>{},
                        .offset = offset};
      for (std::size_t at = 0; at < candidate.size(); ++at) {
        const std::optional<Value> got = arrays_.at(repair, at);
        candidate[at] = got ? narrowed(*got * scale + offset) : reference[at];
      }
      if (repair.unwraps && !unwrap(parts_of(candidate), parts_of(reference), found)) continue;
      if (repair.unsaturates && !unsaturate(parts_of(candidate), parts_of(reference), found)) continue;
      if (compare(candidate, b_, options).agrees) return found;
    }
  }
  return std::nullopt;
}

std::optional<Explanation> RepairTrial::verify(const Repair& repair) const {
  return is_complex_ ? verify_as<Value>(repair) : verify_as<double>(repair);
}

}  // namespace phasor
