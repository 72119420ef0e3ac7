#include <numeric>

#include "dsp/correlation.hpp"
#include "ops/lag/registration.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor::registration {
namespace {

struct Peak {
  std::ptrdiff_t y;
  std::ptrdiff_t x;
  double height;
  /// How far its lobe reaches.
  std::ptrdiff_t tall = 0;
  std::ptrdiff_t wide = 0;

  bool covers(const Peak& other) const {
    return std::abs(other.y - y) <= tall && std::abs(other.x - x) <= wide;
  }
};

class PhaseCorrelation {
 public:
  PhaseCorrelation(Engine& engine, const ArrayView& a, const ArrayView& b, double max_lag)
      : engine_(engine),
        a_(planes_of(a.shape)),
        b_(planes_of(b.shape)),
        max_lag_(max_lag),
        plane_{1, fast_length(a_.height + b_.height - 1), fast_length(a_.width + b_.width - 1)} {
    const auto faded = [&](const ArrayView& image, const Planes& size) {
      return windowed_spectrum(engine, {image, 0, 0}, fade(size.height), fade(size.width), plane_);
    };
    phases_ = faded(a, a_);
    const Array<Complex> second = faded(b, b_);
    const auto product = [&](std::size_t i) {
      return times(std::conj(Phasor(phases_[i])), Phasor(second[i]));
    };
    double total = 0;
    for (std::size_t i = 0; i < phases_.size(); ++i) total += std::sqrt(power_of(product(i)));
    // Whitening stops where the fade's own leakage would take over.
    const double floor = 1e-4 * total / static_cast<double>(phases_.size()) + 1e-300;
    for (std::size_t i = 0; i < phases_.size(); ++i)
      phases_[i] = Complex(product(i) / (std::sqrt(power_of(product(i))) + floor));
  }

  /// The likeliest shifts by the phases up to about `bandwidth` cycles per pixel.
  std::vector<Peak> at_bandwidth(double bandwidth) const {
    const auto rolloff = [bandwidth](std::size_t length) {
      std::vector<float> gains(length);
      for (std::size_t bin = 0; bin < length; ++bin)
        gains[bin] = static_cast<float>(std::exp(-square(bin_frequency(bin, length) / bandwidth)));
      return gains;
    };
    const std::vector<float> down = rolloff(plane_.height);
    const std::vector<float> across = rolloff(plane_.width);
    Array<Complex> weighted(phases_.shape());
    for (std::size_t y = 0; y < plane_.height; ++y) {
      for (std::size_t x = 0; x < plane_.bins(); ++x)
        weighted.row(y)[x] = phases_.row(y)[x] * (down[y] * across[x]);
    }
    return peaks_of(inverse_planes(engine_, plane_, std::move(weighted)));
  }

 private:
  static std::vector<double> fade(std::size_t length) {
    std::vector<double> weights(length);
    for (std::size_t i = 0; i < length; ++i)
      weights[i] = end_fade(i, length, std::min(static_cast<double>(length) / 12, 48.0));
    return weights;
  }

  /// The highest peaks, each outside the lobes of those before it.
  std::vector<Peak> peaks_of(const Array<float>& surface) const {
    const auto at = [&](std::ptrdiff_t y, std::ptrdiff_t x) {
      return surface.row(wrapped(y, plane_.height))[wrapped(x, plane_.width)];
    };
    const auto within = [&](std::size_t size) {
      return static_cast<std::ptrdiff_t>(std::min(static_cast<double>(size - 1), std::ceil(max_lag_)));
    };
    const float threshold = *std::ranges::max_element(surface) / 8;
    std::vector<Peak> maxima;
    for (std::ptrdiff_t y = -within(a_.height), bottom = within(b_.height); y <= bottom; ++y) {
      for (std::ptrdiff_t x = -within(a_.width), right = within(b_.width); x <= right; ++x) {
        const float height = at(y, x);
        if (height > threshold &&
            height >= std::max({at(y - 1, x), at(y + 1, x), at(y, x - 1), at(y, x + 1)}))
          maxima.push_back({y, x, height});
      }
    }
    std::ranges::stable_sort(maxima, std::greater{}, &Peak::height);
    std::vector<Peak> peaks;
    for (Peak& peak : maxima) {
      if (peaks.size() == 8) break;
      if (std::ranges::any_of(peaks, [&](const Peak& higher) { return higher.covers(peak); })) continue;
      peak.tall = 3 * half_width(8, [&](std::ptrdiff_t step) { return at(peak.y + step, peak.x); });
      peak.wide = 3 * half_width(8, [&](std::ptrdiff_t step) { return at(peak.y, peak.x + step); });
      peaks.push_back(peak);
    }
    return peaks;
  }

  Engine& engine_;
  Planes a_;
  Planes b_;
  double max_lag_;
  Planes plane_;
  Array<Complex> phases_;
};

/// Sums over blocks, which quieten noise and forgive a shift that is a pixel off.
Array<double> block_sums(const Region& region, std::size_t rows, std::size_t columns, std::size_t tall,
                         std::size_t wide) {
  Array<double> sums({rows, columns}, 0);
  std::vector<float> line(columns * wide);
  for (std::size_t y = 0; y < rows * tall; ++y) {
    region.image.read((region.top + y) * region.image.shape.back() + region.left, line.size(), line.data());
    for (std::size_t x = 0; x < columns; ++x)
      sums.row(y / tall)[x] += std::accumulate(&line[x * wide], &line[x * wide] + wide, 0.0);
  }
  return sums;
}

/// How far beyond chance the slopes of the overlapping parts agree: Fisher's z of their correlation.
double agreement(const ArrayView& a, const ArrayView& b, const Peak& shift) {
  const Planes size_a = planes_of(a.shape);
  const Planes size_b = planes_of(b.shape);
  const Overlap down(size_a.height, size_b.height, shift.y);
  const Overlap across(size_a.width, size_b.width, shift.x);
  const std::size_t tall = std::clamp<std::size_t>(std::min(size_a.height, size_b.height) / 24, 1, 4);
  const std::size_t wide = std::clamp<std::size_t>(std::min(size_a.width, size_b.width) / 24, 1, 4);
  const std::size_t columns = across.length / wide;
  if (columns == 0) return 0;
  const Array<double> first =
      block_sums({a, down.in_a, across.in_a}, down.length / tall, columns, tall, wide);
  const Array<double> second =
      block_sums({b, down.in_b, across.in_b}, down.length / tall, columns, tall, wide);
  double product = 0;
  double power_a = 0;
  double power_b = 0;
  double bends = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    for (const std::size_t step : {i % columns > 1 ? std::size_t{1} : 0, i >= 2 * columns ? columns : 0}) {
      product += (first[i] - first[i - step]) * (second[i] - second[i - step]);
      power_a += square(first[i] - first[i - step]);
      power_b += square(second[i] - second[i - step]);
      bends += square(first[i] - 2 * first[i - step] + first[i - 2 * step]);
    }
  }
  if (!(product > 0)) return 0;
  // Where slopes hardly change from block to block, the blocks are not independent witnesses.
  const double witnesses = static_cast<double>(first.size()) * std::min(1.0, bends / power_a / 2);
  return std::atanh(std::min(product / std::sqrt(power_a * power_b), 0.999)) * std::sqrt(witnesses);
}

/// `peaks` are in order of height.
ImageLag best_of(const std::vector<Peak>& peaks, double least_rival) {
  if (peaks.empty() || peaks[0].height <= 0) return {};
  const Peak& best = peaks[0];
  const auto rival = std::ranges::find_if(
      peaks, [&](const Peak& other) { return !best.covers(other) && !other.covers(best); });
  const double ratio = std::max(rival != peaks.end() ? rival->height / best.height : 0, least_rival);
  return {static_cast<double>(best.y), static_cast<double>(best.x), std::max(1 - ratio, 1e-3)};
}

}  // namespace

ImageLag search(Engine& engine, const ArrayView& a, const ArrayView& b, double max_lag) {
  const PhaseCorrelation correlation(engine, a, b, max_lag);
  std::vector<Peak> peaks = correlation.at_bandwidth(0.35);

  // Blur and noise leave only the low frequencies in agreement, so narrower bands get their turn. A small
  // overlap gives a low peak, so the peaks are then judged by how well the parts that overlap agree.
  for (const double bandwidth : {0.12, 0.04}) {
    if (peaks.size() != 1) std::ranges::copy(correlation.at_bandwidth(bandwidth), std::back_inserter(peaks));
  }
  for (Peak& peak : peaks) peak.height = agreement(a, b, peak);
  std::ranges::stable_sort(peaks, std::greater{}, &Peak::height);
  // Chance alone gives the best of many shifts an agreement of about 4.
  return best_of(peaks, peaks.empty() ? 1 : 4 / peaks[0].height);
}

}  // namespace phasor::registration
