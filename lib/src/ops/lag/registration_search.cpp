#include <algorithm>
#include <iterator>

#include "dsp/correlation.hpp"
#include "ops/lag/registration.hpp"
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

/// Indices from b's size on stand for negative shifts.
std::ptrdiff_t shift_of(std::size_t index, std::size_t size_b, std::size_t length) {
  return static_cast<std::ptrdiff_t>(index < size_b ? index : index - length);
}

/// Chance peaks grow with the root of the overlap, so they would crowd out a true one near a border.
void favour_small_overlaps(Array<float>& surface, const Shape& a, const Shape& b) {
  std::array<std::vector<float>, 2> gains;
  for (const std::size_t axis : {0, 1}) {
    const std::size_t length = surface.shape()[axis];
    // Less than this overlaps little but the faded borders.
    const std::size_t least = divide_up(std::min(a[axis], b[axis]), 8);
    for (std::size_t i = 0; i < length; ++i) {
      const Overlap overlap(a[axis], b[axis], shift_of(i, b[axis], length));
      gains[axis].push_back(1 / std::sqrt(static_cast<float>(std::max(overlap.length, least))));
    }
  }
  for (std::size_t y = 0; y < gains[0].size(); ++y) {
    std::ranges::transform(std::span(surface.row(y), gains[1].size()), gains[1], surface.row(y),
                           [down = gains[0][y]](float height, float across) { return height * down * across; });
  }
}

Match match_at(const Peak& chosen, const std::vector<Peak>& peaks) {
  Match match{{1, {static_cast<double>(chosen.x), static_cast<double>(chosen.y)}}, chosen.height};
  for (const Peak& other : peaks) {
    if (!chosen.covers(other) && !other.covers(chosen)) match.rival = std::max(match.rival, other.height);
  }
  return match;
}

}  // namespace

std::vector<Peak> distinct_peaks(std::vector<Peak> maxima, const Array<float>& surface) {
  const auto is_lower = [](const Peak& a, const Peak& b) {
    return std::tuple(a.height, b.y, b.x) < std::tuple(b.height, a.y, a.x);
  };
  const auto at = [&](std::ptrdiff_t y, std::ptrdiff_t x) {
    return surface.row(wrapped(y, surface.shape()[0]))[wrapped(x, surface.shape()[1])];
  };
  constexpr std::ptrdiff_t widest_half_width = 8;
  std::vector<Peak> peaks;
  std::ranges::make_heap(maxima, is_lower);
  for (; !maxima.empty() && peaks.size() < peaks_per_surface; maxima.pop_back()) {
    std::ranges::pop_heap(maxima, is_lower);
    Peak peak = maxima.back();
    if (std::ranges::any_of(peaks, [&](const Peak& higher) { return higher.covers(peak); })) continue;
    if (surface.size() > 0) {
      peak.tall *=
          half_width(widest_half_width, [&](std::ptrdiff_t step) { return at(peak.y + step, peak.x); });
      peak.wide *=
          half_width(widest_half_width, [&](std::ptrdiff_t step) { return at(peak.y, peak.x + step); });
    }
    peaks.push_back(peak);
  }
  return peaks;
}

ShiftSearch::ShiftSearch(Engine& engine, Array<float> a, std::size_t height_b, std::size_t width_b)
    : pool_(engine.pool()),
      a_(std::move(a)),
      plane_(engine, a_.shape()[0] + height_b - 1, a_.shape()[1] + width_b - 1),
      phases_(plane_.phases(a_)) {}

std::vector<Peak> ShiftSearch::peaks_of(const Array<float>& surface, const Shape& shape_b,
                                        const ShiftLimit& limit) const {
  const auto at = [&](std::ptrdiff_t y, std::ptrdiff_t x) {
    return surface.row(wrapped(y, plane_.height()))[wrapped(x, plane_.width())];
  };
  
  const float threshold = lowest_peak_share * highest_of(surface);
  std::vector<Peak> maxima;
  for (std::size_t row = 0; row < plane_.height(); ++row) {
    const std::span<const float> heights(surface.row(row), plane_.width());
    if (highest_of(heights) <= threshold) continue;
    const std::ptrdiff_t y = shift_of(row, shape_b[0], plane_.height());
    for (std::size_t column = 0; column < heights.size(); ++column) {
      const float height = heights[column];
      if (height <= threshold) continue;
      const std::ptrdiff_t x = shift_of(column, shape_b[1], plane_.width());
      if (height >= std::max({at(y - 1, x), at(y + 1, x), at(y, x - 1), at(y, x + 1)}) && limit.allows(y, x))
        maxima.push_back({y, x, height});
    }
  }
  return distinct_peaks(std::move(maxima), surface);
}

// Kuglin and Hines, "The phase correlation image alignment method", 1975.
std::vector<Peak> ShiftSearch::phase_peaks(const Array<float>& b, const ShiftLimit& limit) {
  const Array<Complex> phases_b = plane_.phases(b);
  Array<float> surface;
  std::vector<Peak> peaks;
  const auto add_peaks = [&] {
    for (const Peak& peak : peaks_of(surface, b.shape(), limit)) {
      const auto is_same = [&](const Peak& other) { return other.y == peak.y && other.x == peak.x; };
      if (std::ranges::none_of(peaks, is_same)) peaks.push_back(peak);
    }
  };
  for (const double bandwidth : search_bandwidths) {
    plane_.correlate(phases_, phases_b, bandwidth, surface);
    add_peaks();
    if (peaks.size() == 1) break;
    favour_small_overlaps(surface, a_.shape(), b.shape());
    add_peaks();
  }
  return peaks;
}

Match ShiftSearch::find(const Array<float>& b, const ShiftLimit& limit) {
  std::vector<Peak> peaks = is_patch_of(a_.shape(), b.shape())   ? template_peaks(plane_, a_, b, 1, limit)
                            : is_patch_of(b.shape(), a_.shape()) ? template_peaks(plane_, b, a_, -1, limit)
                                                                 : std::vector<Peak>();
  const bool has_placement = !peaks.empty();
  std::ranges::copy(phase_peaks(b, limit), std::back_inserter(peaks));
  if (peaks.empty()) return {};
  // Heights on different surfaces cannot be compared, so each peak is judged by the parts that overlap.
  std::vector<Agreement> agreements(peaks.size());
  pool_.for_ranges(peaks.size(), 1, [&](std::size_t i, std::size_t) {
    agreements[i] = agreement(a_, b, peaks[i]);
    peaks[i].height = agreements[i].strength;
  });
  const Peak& strongest = *std::ranges::max_element(peaks, {}, &Peak::height);
  // Nothing places a noisy patch more surely than normalised cross-correlation, so its answer stands unless
  // another is clearly better, as when the patch hangs over a border.
  const bool keeps_placement = has_placement && (1 - doubtful_confidence) * strongest.height < std::max(peaks[0].height, resemblance_agreement);
  const std::size_t chosen = keeps_placement ? 0 : &strongest - peaks.data();
  Match match = match_at(peaks[chosen], peaks);
  match.chance = agreements[chosen].is_close ? chance_agreement : resemblance_agreement;
  match.is_placement = keeps_placement;
  return match;
}

}  // namespace phasor::registration
