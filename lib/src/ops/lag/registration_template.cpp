#include "core/numeric.hpp"
#include "ops/lag/registration.hpp"

namespace phasor::registration {
namespace {

/// The transform's rounding would pass for a match in a window whose variance is under this share of the
/// whole image's.
constexpr double flat_variance = 1e-8;

double mean_value(const Array<float>& image) {
  return lane_sum(image.size(), [&](std::size_t i) { return double{image[i]}; }) /
         static_cast<double>(image.size());
}

double squared_deviations(const Array<float>& image, double mean) {
  return lane_sum(image.size(), [&](std::size_t i) { return square(image[i] - mean); });
}

/// Divides each placement's correlation by the norm of the window under it, from running sums (Lewis, "Fast
/// normalized cross-correlation", 1995).
void normalise_placements(Array<float>& surface, const Array<float>& large, std::size_t tall,
                          std::size_t wide) {
  const std::size_t width = large.shape()[1];
  const auto area = static_cast<double>(tall * wide);
  const double mean = mean_value(large);
  const double floor =
      flat_variance * area * squared_deviations(large, mean) / static_cast<double>(large.size());
  std::vector<double> sums(width);
  std::vector<double> squares(width);
  const auto add_row = [&](std::size_t y, double sign) {
    const float* row = large.row(y);
    for (std::size_t x = 0; x < width; ++x) {
      sums[x] += sign * (row[x] - mean);
      squares[x] += sign * square(row[x] - mean);
    }
  };
  for (std::size_t bottom = 0; bottom < large.shape()[0]; ++bottom) {
    add_row(bottom, 1);
    if (bottom + 1 < tall) continue;
    float* placements = surface.row(bottom + 1 - tall);
    double sum = 0;
    double sum_of_squares = 0;
    for (std::size_t right = 0; right < width; ++right) {
      sum += sums[right];
      sum_of_squares += squares[right];
      if (right + 1 < wide) continue;
      const std::size_t left = right + 1 - wide;
      const double deviations = sum_of_squares - square(sum) / area;
      placements[left] =
          deviations > floor ? placements[left] / static_cast<float>(std::sqrt(deviations)) : 0;
      sum -= sums[left];
      sum_of_squares -= squares[left];
    }
    add_row(bottom + 1 - tall, -1);
  }
}

/// The same for one placement in double precision, which tells near ties in a smooth image apart.
double exact_placement(const Array<float>& small, const Array<float>& large, const Peak& place) {
  const double mean = mean_value(small);
  const double first = large.row(place.y)[place.x];
  const std::size_t width = small.shape()[1];
  double product = 0;
  double sum = 0;
  double sum_of_squares = 0;
  for (std::size_t y = 0; y < small.shape()[0]; ++y) {
    const float* pattern = small.row(y);
    const float* window = large.row(place.y + y) + place.x;
    product += lane_sum(width, [=](std::size_t x) { return (pattern[x] - mean) * (window[x] - first); });
    sum += lane_sum(width, [=](std::size_t x) { return window[x] - first; });
    sum_of_squares += lane_sum(width, [=](std::size_t x) { return square(window[x] - first); });
  }
  const double deviations = sum_of_squares - square(sum) / static_cast<double>(small.size());
  return deviations > 0 ? product / std::sqrt(deviations) : 0;
}

}  // namespace

std::vector<Peak> template_peaks(CorrelationPlane& plane, const Array<float>& small,
                                 const Array<float>& large, int sign, const ShiftLimit& limit) {
  Array<float> surface;
  plane.correlate(plane.spectrum(small), plane.spectrum(large), HUGE_VAL, surface);
  normalise_placements(surface, large, small.shape()[0], small.shape()[1]);
  const auto last_y = static_cast<std::ptrdiff_t>(large.shape()[0] - small.shape()[0]);
  const auto last_x = static_cast<std::ptrdiff_t>(large.shape()[1] - small.shape()[1]);
  const auto at = [&](std::ptrdiff_t y, std::ptrdiff_t x) {
    return surface.row(std::clamp<std::ptrdiff_t>(y, 0, last_y))[std::clamp<std::ptrdiff_t>(x, 0, last_x)];
  };
  std::vector<Peak> maxima;
  float highest = 0;
  for (std::ptrdiff_t y = 0; y <= last_y; ++y) {
    for (std::ptrdiff_t x = 0; x <= last_x; ++x) {
      const float height = surface.row(y)[x];
      if (height <= highest / 2 ||
          height < std::max({at(y - 1, x), at(y + 1, x), at(y, x - 1), at(y, x + 1)}) ||
          !limit.allows(sign * y, sign * x)) {
        continue;
      }
      highest = std::max(highest, height);
      maxima.push_back({y, x, height});
    }
  }
  std::vector<Peak> peaks = distinct_peaks(std::move(maxima), {});
  for (Peak& peak : peaks) peak = {sign * peak.y, sign * peak.x, exact_placement(small, large, peak)};
  std::ranges::stable_sort(peaks, std::greater{}, &Peak::height);
  return peaks;
}

}  // namespace phasor::registration
