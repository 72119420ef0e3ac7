#include <algorithm>
#include <cmath>

#include "core/numeric.hpp"
#include "ops/spectrum/image_spectrum.hpp"

namespace phasor {
namespace {

/// Rings are a bin of the coarser axis apart, and there are none yet. The step is 0 for a single pixel.
RadialProfile empty_rings(const ImageSpectrum& spectrum) {
  require_consistent(spectrum);
  return {
      std::max(spectrum.height > 1 ? spectrum.fy().step() : 0, spectrum.width > 1 ? spectrum.fx().step() : 0),
      {},
      spectrum.fx().unit};
}

/// Calls visit(offset, radius, twins) for each bin, with its distance from zero frequency in steps, and the
/// number of bins in the whole plane that it stands for.
template <class Visit>
void for_each_ring_bin(const ImageSpectrum& spectrum, double step, const Visit& visit) {
  const std::vector<double> fx = spectrum.fx().values();
  std::size_t offset = 0;
  for (const double fy : spectrum.fy().values()) {
    for (std::size_t x = 0; x < fx.size(); ++x)
      visit(offset++, std::sqrt(fy * fy + fx[x] * fx[x]) / step,
            x == 0 || 2 * x == spectrum.width ? 1.0 : 2.0);
  }
}

}  // namespace

double density_per_squared_amplitude(const ImageSpectrum& spectrum) {
  const double bin_area = noise_bandwidth_bins(spectrum.window, spectrum.height) * spectrum.fy().step() *
                          noise_bandwidth_bins(spectrum.window, spectrum.width) * spectrum.fx().step();
  // A grating's amplitude is split between a bin and its twin.
  return 1 / (4 * bin_area);
}

Array<double> power_density(const ImageSpectrum& spectrum) {
  require_consistent(spectrum);
  if (spectrum.height == 1 || spectrum.width == 1)
    throw Error(ErrorKind::input, codes::density_of_line,
                "is a single line, so it has no density over a plane");
  const double gain = density_per_squared_amplitude(spectrum);
  Array<double> density(spectrum.amplitude.shape());
  std::ranges::transform(spectrum.amplitude, density.begin(),
                         [=](double amplitude) { return square(amplitude) * gain; });
  for_each_lone_bin(spectrum.height, spectrum.width,
                    [&](std::size_t y, std::size_t x) { density.row(y)[x] *= 4; });
  return density;
}

RadialProfile radial_profile(const ImageSpectrum& spectrum) {
  RadialProfile profile = empty_rings(spectrum);
  if (profile.step == 0) return {1, {0}, profile.frequency_unit};
  const double nyquist = std::min(spectrum.height > 1 ? spectrum.down().rate : HUGE_VAL,
                                  spectrum.width > 1 ? spectrum.across().rate : HUGE_VAL) /
                         2;
  profile.power.resize(static_cast<std::size_t>(nyquist / profile.step + 1e-9) + 1);
  std::vector<double> counts(profile.power.size());
  for_each_ring_bin(spectrum, profile.step, [&](std::size_t offset, double radius, double twins) {
    const auto ring = static_cast<std::size_t>(std::lround(radius));
    if (ring >= counts.size()) return;
    profile.power[ring] += twins * square<double>(spectrum.amplitude[offset]);
    counts[ring] += twins;
  });
  for (std::size_t ring = 0; ring < counts.size(); ++ring) profile.power[ring] /= std::max(counts[ring], 1.0);
  return profile;
}

// Sharing each bin between the two nearest rings gives every ring very nearly its true area, so a flat
// spectrum reads flat and the total is kept as well.
RadialProfile radial_density(const ImageSpectrum& spectrum) {
  const Array<double> density = power_density(spectrum);
  RadialProfile profile = empty_rings(spectrum);
  const double bin_area = spectrum.fy().step() / profile.step * spectrum.fx().step() / profile.step;
  for_each_ring_bin(spectrum, profile.step, [&](std::size_t offset, double radius, double twins) {
    const auto inner = static_cast<std::size_t>(radius);
    if (inner + 2 > profile.power.size()) profile.power.resize(inner + 2);
    const double power = twins * density[offset] * bin_area;
    const double outward = radius - static_cast<double>(inner);
    profile.power[inner] += (1 - outward) * power;
    profile.power[inner + 1] += outward * power;
  });
  for (std::size_t ring = 1; ring < profile.power.size(); ++ring)
    profile.power[ring] /= 2 * pi * static_cast<double>(ring);
  profile.power[0] /= pi / 3;  // the volume of a cone of radius and height 1
  return profile;
}

}  // namespace phasor
