#include <array>

#include "dsp/correlation.hpp"
#include "ops/lag/registration.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor::registration {
namespace {

/// A window that fades over a fifth at either end, moved by `offset` of up to one sample.
std::vector<double> moved_window(std::size_t length, double offset) {
  std::vector<double> weights(length, 1);
  for (std::size_t i = 0; length > 4 && i < length; ++i) {
    const double position = (static_cast<double>(i) - offset) / static_cast<double>(length - 1);
    weights[i] = square(std::sin(pi / 2 * std::clamp(5 * std::min(position, 1 - position), 0.0, 1.0)));
  }
  return weights;
}

/// The weighted least-squares plane through the phases of the cross-spectrum that `shift` leaves, as a shift.
std::array<double, 2> remaining_shift(const Array<Complex>& a, const Array<Complex>& b, const Planes& plane,
                                      std::array<double, 2> shift) {
  constexpr std::size_t patch = 6;  // bins whose agreement measures their coherence
  double total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) total += power_of(Phasor(a[i]));
  // The window's leakage agrees with any estimate, so patches that hold nothing else must not count.
  const double floor = 1e-4 * total / static_cast<double>(a.size()) * patch * patch;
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
          // The window ties neighbouring bins together, and among thousands of patches chance goes far.
          looks += 1.0 / 16;
        }
      }
      if (mass == 0) continue;
      const double weight = phase_weight(power_of(cross) / (power_a * power_b), looks);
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

}  // namespace

// Cuts both images to their overlap, and lets the second one's window follow the estimate: a window that
// stood still would pull a blurred image's shift towards whole pixels.
void refine(Engine& engine, const ArrayView& a, const ArrayView& b, ImageLag& lag) {
  const Planes size_a = planes_of(a.shape);
  const Planes size_b = planes_of(b.shape);
  for (int round = 0; round < 12; ++round) {
    const Overlap down(size_a.height, size_b.height, std::lround(lag.dy));
    const Overlap across(size_a.width, size_b.width, std::lround(lag.dx));
    if (down.length * across.length < 16) return;
    const std::array shift{lag.dy - std::round(lag.dy), lag.dx - std::round(lag.dx)};
    const Planes plane{1, fast_length(down.length), fast_length(across.length)};
    const auto spectrum = [&](const Region& region, double side) {
      return windowed_spectrum(engine, region, moved_window(down.length, side * shift[0]),
                               moved_window(across.length, side * shift[1]), plane);
    };
    const auto [dy, dx] = remaining_shift(spectrum({a, down.in_a, across.in_a}, -0.5),
                                          spectrum({b, down.in_b, across.in_b}, 0.5), plane, shift);
    lag.dy += std::clamp(dy, -2.0, 2.0);
    lag.dx += std::clamp(dx, -2.0, 2.0);
    if (std::hypot(dy, dx) < 2e-3) return;
  }
}

}  // namespace phasor::registration
