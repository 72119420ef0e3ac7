#include <algorithm>

#include "core/numeric.hpp"
#include "ops/registration/registration.hpp"

// Normalised cross-correlation from running sums (Lewis, "Fast normalized cross-correlation", 1995), over
// whatever part of the images overlaps at each shift.
namespace phasor::registration {
namespace {

/// The transform's rounding would pass for a match in a window whose variance is under this share of the
/// whole image's.
constexpr double flat_variance = 1e-8;
/// Smaller overlaps than this share of the smaller image match too easily by chance.
constexpr double least_overlap_share = 1.0 / 16;
/// What rounding leaves unexplained of a perfect match.
constexpr double least_unexplained = 1e-6;

/// Sums over a window of an image less its mean, as the window's rows move.
class WindowSums {
 public:
  struct Moments {
    double sum = 0;
    double squares = 0;
  };

  explicit WindowSums(const Array<float>& image)
      : image_(image), columns_(image.shape()[1]), running_(columns_.size() + 1) {
    const auto size = static_cast<double>(image.size());
    mean_ = sum_in_lanes(image.size(), [&](std::size_t i) { return double{image[i]}; }) / size;
    variance_ = sum_in_lanes(image.size(), [&](std::size_t i) { return square(image[i] - mean_); }) / size;
  }

  void cover_rows(std::size_t top, std::size_t count) {
    while (top_ > top) add_row(--top_, 1);
    while (bottom_ < top + count) add_row(bottom_++, 1);
    while (top_ < top) add_row(top_++, -1);
    while (bottom_ > top + count) add_row(--bottom_, -1);
    for (std::size_t x = 0; x < columns_.size(); ++x)
      running_[x + 1] = {running_[x].sum + columns_[x].sum, running_[x].squares + columns_[x].squares};
  }

  /// The squares are about the window's own mean, and 0 if it is flat.
  Moments over_columns(std::size_t left, std::size_t count, double area) const {
    const double sum = running_[left + count].sum - running_[left].sum;
    const double squares = running_[left + count].squares - running_[left].squares - square(sum) / area;
    return {sum, squares > flat_variance * variance_ * area ? squares : 0};
  }

 private:
  void add_row(std::size_t y, double sign) {
    const float* row = image_.row(y);
    for (std::size_t x = 0; x < columns_.size(); ++x) {
      columns_[x].sum += sign * (row[x] - mean_);
      columns_[x].squares += sign * square(row[x] - mean_);
    }
  }

  const Array<float>& image_;
  double mean_;
  double variance_;
  std::size_t top_ = 0;
  std::size_t bottom_ = 0;
  std::vector<Moments> columns_;
  std::vector<Moments> running_;
};

/// Turns each shift's sum of products into Student's t of the correlation.
void normalise_surface(Array<float>& surface, const Array<float>& a, const Array<float>& b) {
  WindowSums sums_a(a);
  WindowSums sums_b(b);
  const double least_area = least_overlap_share * static_cast<double>(std::min(a.size(), b.size()));
  const Shape& size = surface.shape();
  for (std::size_t row = 0; row < size[0]; ++row) {
    const Overlap down(a.shape()[0], b.shape()[0], shift_of(row, b.shape()[0], size[0]));
    if (down.length > 0) {
      sums_a.cover_rows(down.in_a, down.length);
      sums_b.cover_rows(down.in_b, down.length);
    }
    for (std::size_t column = 0; column < size[1]; ++column) {
      const Overlap across(a.shape()[1], b.shape()[1], shift_of(column, b.shape()[1], size[1]));
      const auto area = static_cast<double>(down.length * across.length);
      const double products = std::exchange(surface.row(row)[column], 0);
      if (area < least_area) continue;
      const WindowSums::Moments first = sums_a.over_columns(across.in_a, across.length, area);
      const WindowSums::Moments second = sums_b.over_columns(across.in_b, across.length, area);
      const double covariance = products - first.sum * second.sum / area;
      const double powers = first.squares * second.squares;
      if (covariance <= 0 || powers == 0) continue;
      const double unexplained = std::max(powers - square(covariance), 0.0) + least_unexplained * powers;
      surface.row(row)[column] = static_cast<float>(covariance * std::sqrt(area / unexplained));
    }
  }
}

}  // namespace

Array<float> normalised_correlation(CorrelationPlane& plane, const Array<float>& a, const Array<float>& b) {
  Array<float> surface;
  plane.correlate(plane.spectrum(a), plane.spectrum(b), HUGE_VAL, surface);
  normalise_surface(surface, a, b);
  return surface;
}

double exact_correlation(const Array<float>& a, const Array<float>& b, const Peak& shift) {
  const Overlap down(a.shape()[0], b.shape()[0], shift.y);
  const Overlap across(a.shape()[1], b.shape()[1], shift.x);
  const auto mean = [&](const auto& term) {
    double sum = 0;
    for (std::size_t y = 0; y < down.length; ++y) {
      const float* first = a.row(down.in_a + y) + across.in_a;
      const float* second = b.row(down.in_b + y) + across.in_b;
      sum += sum_in_lanes(across.length, [&](std::size_t x) { return term(first[x], second[x]); });
    }
    return sum / static_cast<double>(down.length * across.length);
  };
  const double mean_a = mean([](double p, double) { return p; });
  const double mean_b = mean([](double, double q) { return q; });
  const double powers = mean([=](double p, double) { return square(p - mean_a); }) *
                        mean([=](double, double q) { return square(q - mean_b); });
  return powers > 0
             ? mean([=](double p, double q) { return (p - mean_a) * (q - mean_b); }) / std::sqrt(powers)
             : 0;
}

}  // namespace phasor::registration
