#include "phasor/levels.hpp"

#include "core/numeric.hpp"
#include "phasor/units.hpp"

namespace phasor {
namespace {

/// The curves of IEC 61672-1, annex E, before they are brought to 0 dB at 1 kHz.
double unscaled_weighting(Weighting weighting, double hertz) {
  const auto high_pass = [hertz](double pole_hz) {
    return square(hertz) / (square(hertz) + square(pole_hz));
  };
  const auto low_pass = [hertz](double pole_hz) {
    return square(pole_hz) / (square(hertz) + square(pole_hz));
  };
  const double c = square(high_pass(20.598997) * low_pass(12194.217));
  return weighting == Weighting::c ? c : c * high_pass(107.65265) * high_pass(737.86223);
}

}  // namespace

double weighting_gain(Weighting weighting, double hertz) {
  if (weighting == Weighting::none) return 1;
  return unscaled_weighting(weighting, hertz) / unscaled_weighting(weighting, 1000);
}

double LevelScale::level(double power) const {
  return is_linear() ? std::abs(gain) * std::sqrt(is_iq ? power : power / 2)
                     : power_to_db(power * gain * gain);
}

double LevelScale::density(double power_per_hz) const {
  return is_linear() ? square(level(power_per_hz)) : level(power_per_hz);
}

}  // namespace phasor
