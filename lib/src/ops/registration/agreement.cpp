#include "core/numeric.hpp"
#include "ops/registration/registration.hpp"

namespace phasor::registration {
namespace {

/// Beyond this, a correlation says more about rounding than about the match.
constexpr double best_correlation = 0.9999;
/// Fisher's z of n pairs has a variance of 1 / (n - 3).
constexpr double fisher_spare_pairs = 3;

/// An octave is close if its correlation is above this by a standard deviation.
constexpr double close_correlation = 0.65;

struct Part {
  const float* pixels;
  std::size_t stride;
  std::size_t height;
  std::size_t width;
};

/// One step of a Haar transform.
struct Octave {
  explicit Octave(const Part& part)
      : height(std::max<std::size_t>(part.height / 2, 1)),
        width(std::max<std::size_t>(part.width / 2, 1)),
        means({height, width}),
        details({2, height * width}) {
    // An axis of one pixel is paired with itself.
    const std::size_t below = part.height > 1 ? part.stride : 0;
    const std::size_t beside = part.width > 1 ? 1 : 0;
    for (std::size_t y = 0; y < height; ++y) {
      const float* upper = part.pixels + 2 * y * part.stride;
      if (beside == 0) {
        split<0>(upper, upper + below, width, means.row(y), details.row(0) + y * width,
                 details.row(1) + y * width);
      } else {
        split<1>(upper, upper + below, width, means.row(y), details.row(0) + y * width,
                 details.row(1) + y * width);
      }
    }
    // An even slope, as of uneven light, matches at any shift.
    for (const std::size_t direction : {0, 1}) {
      const std::span<float> slopes(details.row(direction), height * width);
      const double sum = sum_in_lanes(slopes.size(), [=](std::size_t i) { return slopes[i]; });
      const auto mean = static_cast<float>(sum / static_cast<double>(slopes.size()));
      for (float& slope : slopes) slope -= mean;
    }
  }

  template <std::size_t beside>
  static void split(const float* upper, const float* lower, std::size_t count, float* __restrict mean,
                    float* __restrict across, float* __restrict down) {
    for (std::size_t x = 0; x < count; ++x) {
      const float falling = lower[2 * x + beside] - upper[2 * x];
      const float rising = upper[2 * x + beside] - lower[2 * x];
      mean[x] = (upper[2 * x] + upper[2 * x + beside] + lower[2 * x] + lower[2 * x + beside]) / 4;
      across[x] = falling + rising;
      down[x] = falling - rising;
    }
  }

  Part rest() const { return {means.data(), width, height, width}; }

  /// The sum of each detail times the one `step` further on in `other`.
  double dot(const Octave& other, std::size_t step = 0) const {
    const float* first = details.data();
    const float* second = other.details.data() + step;
    return sum_in_lanes(details.size() - step, [=](std::size_t i) { return first[i] * second[i]; });
  }

  std::size_t height;
  std::size_t width;
  Array<float> means;
  Array<float> details;
};

/// Fisher's z of the correlation between the details, in standard deviations of chance; 0 if negative.
Agreement octave_agreement(const Octave& a, const Octave& b) {
  const double product = a.dot(b);
  const double powers = a.dot(a) * b.dot(b);
  if (!(product > 0 && powers > 0)) return {};
  const double correlation = std::min(product / std::sqrt(powers), best_correlation);
  // A few strong edges are only a few witnesses.
  const float* first = a.details.data();
  const float* second = b.details.data();
  const double peakedness =
      sum_in_lanes(a.details.size(), [=](std::size_t i) { return square(first[i] * second[i]); }) / powers;
  double witnesses =
      std::min(static_cast<double>(a.details.size()), (1 + 2 * square(correlation)) / peakedness);
  // So are details that resemble their neighbours (Bartlett, 1935).
  for (const auto& [length, step] : {std::pair<std::size_t, std::size_t>(a.width, 1), {a.height, a.width}}) {
    const double likeness = length > 1 ? std::clamp(a.dot(a, step) * b.dot(b, step) / powers, 0.0, 1.0) : 0;
    witnesses *= (1 - likeness) / (1 + likeness);
  }
  const double sureness = std::sqrt(std::max(0.0, witnesses - fisher_spare_pairs));
  return {std::atanh(correlation) * sureness,
          (std::atanh(correlation) - std::atanh(close_correlation)) * sureness > 1};
}

/// Noise spoils the fine octaves and blur empties them, so each one gives its own evidence.
Agreement agreement_of_parts(const Part& a, const Part& b) {
  constexpr std::size_t fewest_pixels = 8;
  if (a.height * a.width < fewest_pixels) return {};
  const Octave first(a);
  const Octave second(b);
  const Agreement fine = octave_agreement(first, second);
  const Agreement coarse = agreement_of_parts(first.rest(), second.rest());
  return {std::hypot(fine.strength, coarse.strength), fine.is_close || coarse.is_close};
}

}  // namespace

Agreement agreement(const Array<float>& a, const Array<float>& b, const Peak& shift) {
  const Overlap down(a.shape()[0], b.shape()[0], shift.y);
  const Overlap across(a.shape()[1], b.shape()[1], shift.x);
  if (down.length == 0 || across.length == 0) return {};
  return agreement_of_parts({a.row(down.in_a) + across.in_a, a.shape()[1], down.length, across.length},
                            {b.row(down.in_b) + across.in_b, b.shape()[1], down.length, across.length});
}

}  // namespace phasor::registration
