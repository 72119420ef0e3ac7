#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/numeric.hpp"
#include "ops/compare/comparing.hpp"
#include "phasor/text.hpp"

// What can be said of mismatches that no known fault explains.
namespace phasor {
namespace {

using AnyValue = std::complex<double>;

/// A few indices are listed, and more are summed up.
constexpr std::size_t most_listed_indices = 4;
/// Fewer mismatches than this share a trait by chance.
constexpr std::size_t fewest_for_trait = 8;

/// The first traits in the list below say something of even one value.
constexpr std::size_t exact_traits = 3;

/// Empty if the indices that `hit` marks have no pattern.
std::string indices_text(const std::vector<bool>& hit) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < hit.size(); ++i) {
    if (hit[i]) indices.push_back(i);
  }
  if (indices.size() == hit.size()) return {};
  if (indices.size() <= most_listed_indices) {
    std::string listed = indices.size() == 1 ? "index " : "indices ";
    for (const std::size_t index : indices)
      listed += (index == indices[0] ? "" : ", ") + std::to_string(index);
    return listed;
  }
  std::size_t stride = 0;
  for (const std::size_t index : indices) stride = std::gcd(stride, index - indices[0]);
  const std::size_t span = indices.back() - indices[0];
  const bool is_unbroken = span == stride * (indices.size() - 1);
  if (stride == 1 && !is_unbroken && 2 * span > hit.size()) return {};
  return "indices " + std::to_string(indices[0]) + " to " + std::to_string(indices.back()) +
         (stride > 1 ? " in steps of " + std::to_string(stride) : "");
}

std::string where_text(const Shape& shape, const std::vector<bool>& is_mismatch) {
  std::vector<std::vector<bool>> hit;
  for (const std::size_t length : shape) hit.emplace_back(length);
  bool only_on_border = shape.size() > 1;
  for (std::size_t offset = 0; offset < is_mismatch.size(); ++offset) {
    if (!is_mismatch[offset]) continue;
    bool is_on_border = false;
    for (std::size_t axis = shape.size(), rest = offset; axis-- > 0; rest /= shape[axis]) {
      const std::size_t index = rest % shape[axis];
      hit[axis][index] = true;
      is_on_border |= axis + 2 >= shape.size() && (index == 0 || index + 1 == shape[axis]);
    }
    only_on_border &= is_on_border;
  }
  std::vector<std::string> places;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (const std::string indices = indices_text(hit[axis]); !indices.empty())
      places.push_back(indices + (shape.size() > 1 ? " of axis " + std::to_string(axis) : ""));
  }
  if (!places.empty()) return "only at " + joined(places, " and ");
  const bool has_inside = shape.size() > 1 && std::min(shape.back(), shape[shape.size() - 2]) > 2;
  return only_on_border && has_inside ? "only on the border" : "all over";
}

/// Something that may be true of every mismatch.
struct Trait {
  const char* text;
  bool (*holds)(AnyValue got, AnyValue wanted);
};

constexpr auto mismatch_traits = std::to_array<Trait>({
    {"A is not finite there", [](AnyValue got, AnyValue) { return !std::isfinite(std::abs(got)); }},
    {"A is 0 there", [](AnyValue got, AnyValue) { return got == 0.0; }},
    {"only their signs differ", [](AnyValue got, AnyValue wanted) { return got == -wanted; }},
    {"only their imaginary parts differ",
     [](AnyValue got, AnyValue wanted) { return got.real() == wanted.real(); }},
    {"A is lower at each, as if it were rounded down",
     [](AnyValue got, AnyValue wanted) {
       const AnyValue loss = wanted - got;
       return std::min(loss.real(), loss.imag()) >= 0 && std::max(loss.real(), loss.imag()) <= 1 &&
              got.real() == std::floor(got.real());
     }},
    {"A is smaller at each", [](AnyValue got, AnyValue wanted) { return std::abs(got) < std::abs(wanted); }},
    {"A is larger at each", [](AnyValue got, AnyValue wanted) { return std::abs(got) > std::abs(wanted); }},
});

}  // namespace

std::string describe_mismatches(const ArrayView& a, const ArrayView& b, const CompareOptions& options) {
  std::vector<bool> is_mismatch(b.size());
  const Comparison result = compare_and_mark(a, b, options, is_mismatch);
  if (result.mismatches == 0) return "the relative L2 error is " + rounded(result.relative_l2);

  std::vector<Trait> traits(mismatch_traits.begin(), mismatch_traits.end());
  if (result.mismatches < fewest_for_trait || options.period > 0) traits.resize(exact_traits);
  // These sums are equal if the two arrays hold the same values, in whatever order.
  std::size_t got_hashes = 0;
  std::size_t wanted_hashes = 0;
  const auto hash_of = [](AnyValue value) { return std::hash<double>{}(value.real() + pi * value.imag()); };
  for (std::size_t offset = 0; offset < is_mismatch.size(); ++offset) {
    if (!is_mismatch[offset]) continue;
    AnyValue got;
    AnyValue wanted;
    a.read(offset, 1, &got);
    b.read(offset, 1, &wanted);
    got *= options.scale;
    std::erase_if(traits, [&](const Trait& trait) { return !trait.holds(got, wanted); });
    got_hashes += hash_of(got);
    wanted_hashes += hash_of(wanted);
  }
  if (got_hashes == wanted_hashes && traits.empty())
    traits.push_back({"they are the same values in another order", nullptr});
  return std::to_string(result.mismatches) + " of " + counted(b.size(), "value") +
         (result.mismatches == 1 ? " differs, " : " differ, ") + where_text(b.shape, is_mismatch) +
         (std::isfinite(result.max_abs) ? ", by up to " + rounded(result.max_abs) : "") +
         (traits.empty() ? "" : std::string(", and ") + traits[0].text);
}

}  // namespace phasor
