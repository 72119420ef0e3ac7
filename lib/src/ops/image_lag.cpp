#include <array>

#include "ops/correlation.hpp"
#include "ops/planes.hpp"
#include "phasor/error.hpp"
#include "phasor/lag.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor {
namespace {

using Phasor = std::complex<double>;

/// Where two images overlap along one axis, when the second is `shift` further on.
struct Overlap {
  Overlap(std::size_t size_a, std::size_t size_b, std::ptrdiff_t shift)
      : in_a(std::max<std::ptrdiff_t>(0, -shift)),
        in_b(std::max<std::ptrdiff_t>(0, shift)),
        length(in_a < size_a && in_b < size_b ? std::min(size_a - in_a, size_b - in_b) : 0) {}

  std::size_t in_a;
  std::size_t in_b;
  std::size_t length;
};

struct Region {
  const ArrayView& image;
  std::size_t top;
  std::size_t left;
};

/// The spectrum of a region, less its weighted mean, through a separable window and padded to `plane`.
Array<Complex> windowed_spectrum(Engine& engine, const Region& region, const std::vector<double>& down,
                                 const std::vector<double>& across, const Planes& plane) {
  const auto read = [&](std::size_t y, float* out) {
    region.image.read((region.top + y) * region.image.shape.back() + region.left, across.size(), out);
  };
  std::vector<float> line(across.size());
  read(0, line.data());
  const float first = line[0];
  double sum = 0;
  double weight = 0;
  for (std::size_t y = 0; y < down.size(); ++y) {
    read(y, line.data());
    for (std::size_t x = 0; x < across.size(); ++x) {
      sum += (line[x] - first) * down[y] * across[x];
      weight += down[y] * across[x];
    }
  }
  const double mean = first + sum / weight;
  const auto windowed = [&](std::size_t y, float* out) {
    std::fill_n(out, plane.width, 0.0F);
    if (y >= down.size()) return;
    read(y, out);
    for (std::size_t x = 0; x < across.size(); ++x)
      out[x] = static_cast<float>((out[x] - mean) * down[y] * across[x]);
  };
  return forward_planes(engine, plane, {nullptr, 0, windowed});
}

class CoarseSearch {
 public:
  CoarseSearch(Engine& engine, const ArrayView& a, const ArrayView& b, double max_lag)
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

  /// The best whole-pixel shift by the phases up to about `bandwidth` cycles per pixel.
  ImageLag at_bandwidth(double bandwidth) const {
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
    return best_peak(inverse_planes(engine_, plane_, std::move(weighted)));
  }

 private:
  static std::vector<double> fade(std::size_t length) {
    std::vector<double> weights(length);
    for (std::size_t i = 0; i < length; ++i)
      weights[i] = end_fade(i, length, std::min(static_cast<double>(length) / 12, 48.0));
    return weights;
  }

  ImageLag best_peak(const Array<float>& surface) const {
    const auto at = [&](std::ptrdiff_t y, std::ptrdiff_t x) {
      return surface.row(wrapped(y, plane_.height))[wrapped(x, plane_.width)];
    };
    const auto highest = [&](const auto& allowed) {
      ImageLag best;  // its confidence holds the height for now
      for (auto y = 1 - static_cast<std::ptrdiff_t>(a_.height); y < static_cast<std::ptrdiff_t>(b_.height);
           ++y) {
        for (auto x = 1 - static_cast<std::ptrdiff_t>(a_.width); x < static_cast<std::ptrdiff_t>(b_.width);
             ++x) {
          if (at(y, x) > best.confidence && allowed(y, x))
            best = {static_cast<double>(y), static_cast<double>(x), at(y, x)};
        }
      }
      return best;
    };
    ImageLag best = highest(
        [&](auto y, auto x) { return static_cast<double>(std::max(std::abs(y), std::abs(x))) <= max_lag_; });
    if (best.confidence == 0) return best;
    const auto top = static_cast<std::ptrdiff_t>(best.dy);
    const auto left = static_cast<std::ptrdiff_t>(best.dx);
    const std::ptrdiff_t tall = 3 * half_width(16, [&](std::ptrdiff_t step) { return at(top + step, left); });
    const std::ptrdiff_t wide = 3 * half_width(16, [&](std::ptrdiff_t step) { return at(top, left + step); });
    const ImageLag rival =
        highest([&](auto y, auto x) { return std::abs(y - top) > tall || std::abs(x - left) > wide; });
    // A peak as wide as the image has no rival, and says nothing.
    const bool narrow =
        4 * std::min(tall, wide) < static_cast<std::ptrdiff_t>(std::max(plane_.height, plane_.width)) / 2;
    best.confidence = narrow ? std::max(0.0, 1 - rival.confidence / best.confidence) : 0;
    return best;
  }

  Engine& engine_;
  Planes a_;
  Planes b_;
  double max_lag_;
  Planes plane_;
  Array<Complex> phases_;
};

/// A Hann window whose centre is moved by `offset`, up to one sample either way.
std::vector<double> moved_hann(std::size_t length, double offset) {
  std::vector<double> weights(length, 1);
  for (std::size_t i = 0; length > 4 && i < length; ++i) {
    const double position = (static_cast<double>(i) - offset) / static_cast<double>(length - 1);
    weights[i] = square(std::sin(pi * std::clamp(position, 0.0, 1.0)));
  }
  return weights;
}

/// The weighted least-squares plane through the phases of the cross-spectrum that `shift` leaves, as a shift.
std::array<double, 2> remaining_shift(const Array<Complex>& a, const Array<Complex>& b, const Planes& plane,
                                      std::array<double, 2> shift) {
  constexpr std::size_t patch = 6;  // bins whose agreement measures their coherence
  double total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) total += power_of(Phasor(a[i]));
  const double floor = 1e-6 * total / static_cast<double>(a.size()) * patch * patch;
  double yy = 1e-12, xx = 1e-12, yx = 0, along_y = 0, along_x = 0;
  for (std::size_t top = 0; top < plane.height; top += patch) {
    for (std::size_t left = 0; left < plane.bins(); left += patch) {
      Phasor cross;
      double power_a = floor, power_b = 0, fy = 0, fx = 0, mass = 0, looks = 0;
      for (std::size_t y = top; y < std::min(top + patch, plane.height); ++y) {
        for (std::size_t x = left; x < std::min(left + patch, plane.bins()); ++x) {
          const double wy = 2 * pi * bin_frequency(y, plane.height);
          const double wx = 2 * pi * static_cast<double>(x) / static_cast<double>(plane.width);
          if (std::max(std::abs(wy), wx) > 0.8 * pi) continue;  // aliasing gathers near the Nyquist frequency
          const Phasor bin = times(std::conj(Phasor(a.row(y)[x])), Phasor(b.row(y)[x]));
          const double size = std::sqrt(power_of(bin));
          cross += times(bin, std::polar(1.0, wy * shift[0] + wx * shift[1]));
          power_a += power_of(Phasor(a.row(y)[x]));
          power_b += power_of(Phasor(b.row(y)[x]));
          fy += size * wy;
          fx += size * wx;
          mass += size;
          looks += 0.25;  // the window ties neighbouring bins together
        }
      }
      if (mass == 0) continue;
      const double weight = square(phase_weight(power_of(cross) / (power_a * power_b), looks));
      fy /= mass;
      fx /= mass;
      yy += weight * fy * fy;
      xx += weight * fx * fx;
      yx += weight * fy * fx;
      along_y -= weight * fy * std::arg(cross);
      along_x -= weight * fx * std::arg(cross);
    }
  }
  // Stripes fix only one direction; a little damping leaves the other alone.
  const double damping = 1e-6 * (yy + xx);
  const double determinant = (yy + damping) * (xx + damping) - yx * yx;
  return {((xx + damping) * along_y - yx * along_x) / determinant,
          ((yy + damping) * along_x - yx * along_y) / determinant};
}

/// Cuts both images to their overlap, and lets the second one's window follow the estimate: a window that
/// stood still would pull a blurred image's shift towards whole pixels.
void refine(Engine& engine, const ArrayView& a, const ArrayView& b, ImageLag& lag) {
  const Planes size_a = planes_of(a.shape);
  const Planes size_b = planes_of(b.shape);
  for (int round = 0; round < 6; ++round) {
    const Overlap down(size_a.height, size_b.height, std::lround(lag.dy));
    const Overlap across(size_a.width, size_b.width, std::lround(lag.dx));
    if (down.length * across.length < 16) return;
    const std::array shift{lag.dy - std::round(lag.dy), lag.dx - std::round(lag.dx)};
    const Planes plane{1, fast_length(down.length), fast_length(across.length)};
    const auto spectrum = [&](const Region& region, double side) {
      return windowed_spectrum(engine, region, moved_hann(down.length, side * shift[0]),
                               moved_hann(across.length, side * shift[1]), plane);
    };
    const auto [dy, dx] = remaining_shift(spectrum({a, down.in_a, across.in_a}, -0.5),
                                          spectrum({b, down.in_b, across.in_b}, 0.5), plane, shift);
    lag.dy += std::clamp(dy, -2.0, 2.0);
    lag.dx += std::clamp(dx, -2.0, 2.0);
    if (std::hypot(dy, dx) < 2e-3) return;
  }
}

}  // namespace

ImageLag find_image_lag(Engine& engine, const ArrayView& a, const ArrayView& b, double max_lag) {
  for (const ArrayView* image : {&a, &b}) {
    if (planes_of(image->shape).count > 1 || image->shape.empty()) {
      throw Error(ErrorKind::input,
                  "is " + format_shape(image->shape) + ", not one image; give a single page and channel");
    }
    require_float_range(*image, 1e12);
  }
  // Blur and noise leave only the low frequencies in agreement, so narrower bands get their turn.
  ImageLag best;
  {
    const CoarseSearch search(engine, a, b, max_lag);
    for (const double bandwidth : {0.35, 0.12, 0.04}) {
      if (best.confidence > 0.7) break;
      const ImageLag lag = search.at_bandwidth(bandwidth);
      if (lag.confidence > best.confidence) best = lag;
    }
  }
  if (best.confidence > 0) refine(engine, a, b, best);
  return best;
}

}  // namespace phasor
