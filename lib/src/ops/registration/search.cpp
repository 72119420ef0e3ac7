#include <algorithm>
#include <tuple>

#include "dsp/correlation.hpp"
#include "ops/registration/registration.hpp"
#include "phasor/lag.hpp"

namespace phasor::registration {
namespace {

/// Blur and noise leave only the low frequencies in agreement, so narrower bands get their turn.
constexpr std::array search_bandwidths{0.35, 0.12, 0.04};
constexpr std::size_t peaks_per_surface = 8;
/// A small overlap gives a low peak, so one this far below the highest may still be right.
constexpr float lowest_peak_share = 1.0F / 8;

bool is_patch_of(const Shape& small, const Shape& large) {
  return small[0] <= large[0] && small[1] <= large[1] && 2 * small[0] * small[1] <= large[0] * large[1];
}

/// The highest few peaks above `threshold` at the shifts that are allowed, each outside the lobes of those
/// before it.
std::vector<Peak> peaks_of(const Array<float>& surface, const Shape& shape_b, float threshold,
                           FunctionRef<bool(std::ptrdiff_t y, std::ptrdiff_t x)> is_allowed) {
  const Shape& size = surface.shape();
  const auto at = [&](std::ptrdiff_t y, std::ptrdiff_t x) {
    return surface.row(wrapped(y, size[0]))[wrapped(x, size[1])];
  };
  std::vector<Peak> maxima;
  for (std::size_t row = 0; row < size[0]; ++row) {
    const std::span<const float> heights(surface.row(row), size[1]);
    if (highest_of(heights) <= threshold) continue;
    const std::ptrdiff_t y = shift_of(row, shape_b[0], size[0]);
    for (std::size_t column = 0; column < size[1]; ++column) {
      const float height = heights[column];
      if (height <= threshold) continue;
      const std::ptrdiff_t x = shift_of(column, shape_b[1], size[1]);
      if (height >= at(y, x - 1) && height >= at(y, x + 1) && height >= at(y - 1, x) &&
          height >= at(y + 1, x) && is_allowed(y, x))
        maxima.push_back({y, x, height});
    }
  }
  const auto is_lower = [](const Peak& a, const Peak& b) {
    return std::tuple(a.height, b.y, b.x) < std::tuple(b.height, a.y, a.x);
  };
  constexpr std::ptrdiff_t widest_half_width = 8;
  std::vector<Peak> peaks;
  std::ranges::make_heap(maxima, is_lower);
  for (; !maxima.empty() && peaks.size() < peaks_per_surface; maxima.pop_back()) {
    std::ranges::pop_heap(maxima, is_lower);
    Peak peak = maxima.back();
    if (std::ranges::any_of(peaks, [&](const Peak& higher) { return higher.covers(peak); })) continue;
    peak.tall =
        3 * half_width(widest_half_width, [&](std::ptrdiff_t step) { return at(peak.y + step, peak.x); });
    peak.wide =
        3 * half_width(widest_half_width, [&](std::ptrdiff_t step) { return at(peak.y, peak.x + step); });
    peaks.push_back(peak);
  }
  return peaks;
}

/// Heights on different surfaces cannot be compared, so each peak is judged by the parts that overlap.
class Candidates {
 public:
  Candidates(ThreadPool& pool, const Array<float>& a, const Array<float>& b) : pool_(pool), a_(a), b_(b) {}

  std::size_t size() const { return peaks_.size(); }

  void add(const std::vector<Peak>& peaks) {
    const std::size_t known = size();
    for (const Peak& peak : peaks) {
      if (index_of(peak) == size()) peaks_.push_back(peak);
    }
    agreements_.resize(size());
    pool_.for_ranges(size() - known, 1, [&](std::size_t i, std::size_t) {
      agreements_[known + i] = agreement(a_, b_, peaks_[known + i]);
    });
  }

  Match strongest() const {
    return size() > 0 ? match_at(peaks_[std::ranges::max_element(agreements_, {}, &Agreement::strength) -
                                        agreements_.begin()])
                      : Match{};
  }

  /// Of a peak that was added.
  Match match_at(const Peak& peak) const {
    const Peak& chosen = peaks_[index_of(peak)];
    const Agreement& own = agreements_[index_of(peak)];
    Match match{.motion = {1, {static_cast<double>(peak.x), static_cast<double>(peak.y)}},
                .strength = own.strength,
                .chance = own.is_close ? chance_agreement : resemblance_agreement};
    for (std::size_t i = 0; i < size(); ++i) {
      if (!chosen.covers(peaks_[i]) && !peaks_[i].covers(chosen))
        match.rival = std::max(match.rival, agreements_[i].strength);
    }
    return match;
  }

 private:
  std::size_t index_of(const Peak& peak) const {
    return std::ranges::find_if(peaks_,
                                [&](const Peak& other) { return other.y == peak.y && other.x == peak.x; }) -
           peaks_.begin();
  }

  ThreadPool& pool_;
  const Array<float>& a_;
  const Array<float>& b_;
  std::vector<Peak> peaks_;
  std::vector<Agreement> agreements_;
};

/// The best places of the smaller image wholly inside the larger, the best first.
std::vector<Peak> placements(Array<float> surface, const Array<float>& a, const Array<float>& b,
                             const ShiftLimit& limit) {
  const Shape& size = surface.shape();
  const auto is_inside = [&](std::size_t index, std::size_t axis) {
    const Overlap overlap(a.shape()[axis], b.shape()[axis], shift_of(index, b.shape()[axis], size[axis]));
    return overlap.length == std::min(a.shape()[axis], b.shape()[axis]);
  };
  for (std::size_t column = 0; column < size[1]; ++column) {
    for (std::size_t row = is_inside(column, 1) ? size[0] : 0; row < size[0]; ++row)
      surface.row(row)[column] = 0;
  }
  for (std::size_t row = 0; row < size[0]; ++row)
    std::fill_n(surface.row(row), is_inside(row, 0) ? 0 : size[1], 0.0F);
  std::vector<Peak> peaks = peaks_of(surface, b.shape(), 0, limit);
  for (Peak& peak : peaks) peak.height = exact_correlation(a, b, peak);
  std::ranges::stable_sort(peaks, std::greater{}, &Peak::height);
  return peaks;
}

}  // namespace

ShiftSearch::ShiftSearch(Engine& engine, Array<float> a, std::size_t height_b, std::size_t width_b)
    : pool_(engine.pool()),
      a_(std::move(a)),
      plane_(engine, a_.shape()[0] + height_b - 1, a_.shape()[1] + width_b - 1),
      phases_(plane_.phases(a_)) {}

Match ShiftSearch::find(const Array<float>& b, const ShiftLimit& limit) {
  Candidates candidates(pool_, a_, b);
  Array<float> surface;
  const auto add_peaks = [&] {
    candidates.add(peaks_of(surface, b.shape(), lowest_peak_share * highest_of(surface), limit));
  };
  // Kuglin and Hines, "The phase correlation image alignment method", 1975.
  for (const Array<Complex> phases_b = plane_.phases(b); const double bandwidth : search_bandwidths) {
    plane_.correlate(phases_, phases_b, bandwidth, surface);
    add_peaks();
    if (candidates.size() == 1) break;
  }
  const bool has_patch = is_patch_of(a_.shape(), b.shape()) || is_patch_of(b.shape(), a_.shape());
  if (!has_patch && candidates.strongest().confidence() >= settled_confidence) return candidates.strongest();

  // Whitening spreads all of the large image's detail over a small overlap, and normalising does not.
  surface = {};
  surface = normalised_correlation(plane_, a_, b);
  add_peaks();
  const std::vector<Peak> inside =
      has_patch ? placements(std::move(surface), a_, b, limit) : std::vector<Peak>();
  candidates.add(inside);
  const Match strongest = candidates.strongest();
  if (inside.empty()) return strongest;
  // Nothing places a noisy patch more surely, so that answer stands unless another is clearly better, as when
  // the patch hangs over a border.
  Match placed = candidates.match_at(inside.front());
  placed.is_placement = true;
  return (1 - doubtful_confidence) * strongest.strength < std::max(placed.strength, resemblance_agreement)
             ? placed
             : strongest;
}

}  // namespace phasor::registration
