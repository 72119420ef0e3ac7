#include "dsp/sine_fit.hpp"

#include "dsp/oscillator.hpp"
#include "phasor/array.hpp"

// The harmonics are nearly orthogonal, so fitting one at a time to what the others leave converges in a few
// rounds. After each round the frequency takes a Gauss-Newton step.
namespace phasor {
namespace {

constexpr int most_sine_fit_rounds = 12;
/// A round that takes less than this share from the residual is the last.
constexpr double settled_gain = 1e-3;
/// Of the sine's energy. The rounding of its phase leaves this much.
constexpr double sine_rounding_share = 1e-20;

/// The z for which the real part of z * wave.at(n) fits best, given the samples' correlation with the wave.
std::complex<double> best_amplitude(const Oscillator<double>& wave, std::complex<double> correlation,
                                    double count) {
  // The overlap of the wave with its mirror image, as a share of its energy.
  const double twice = std::remainder(2 * wave.frequency(), 1);
  const std::complex<double> overlap =
      sinc(twice * count) / sinc(twice) * std::polar(1.0, -pi * twice * (count - 1));
  constexpr double least_independent_share = 0.01;  // at 0 Hz and at half the rate, only the cosine exists
  const double independent = 1 - power_of(overlap);
  if (independent < least_independent_share) return correlation / count;
  return 2 / (count * independent) * (correlation - overlap * std::conj(correlation));
}

}  // namespace

SineFit subtract_sine(std::span<double> samples, double frequency, std::size_t harmonics) {
  const Array<double> given(ArrayView{samples.data(), ElementType::float64, {samples.size()}});
  const std::size_t size = samples.size();
  const auto count = static_cast<double>(size);
  const double middle = (count - 1) / 2;
  const auto residual = [values = samples.data()](std::size_t n) { return values[n]; };
  // The first round finds the sine alone, whose errors would drown the harmonics.
  std::vector<std::complex<double>> amplitudes(1);
  double offset = 0;
  for (int round = 1;; ++round) {
    std::vector<Oscillator<double>> waves;
    std::ranges::copy(given, samples.begin());
    for (const std::complex<double> amplitude : amplitudes) {
      waves.emplace_back(frequency * static_cast<double>(waves.size() + 1));
      if (amplitude != 0.0) waves.back().add(-amplitude, samples);
    }
    const double earlier_offset = std::exchange(offset, sum_in_lanes(size, residual) / count);
    for (double& sample : samples) sample -= offset;
    double gain = count * square(offset - earlier_offset);
    for (std::size_t i = 0; i < waves.size(); ++i) {
      const std::complex<double> correlation = waves[i].correlate(size, residual);
      const std::complex<double> change = best_amplitude(waves[i], correlation, count);
      waves[i].add(-change, samples);
      amplitudes[i] += change;
      gain += (std::conj(change) * correlation).real();
    }

    const double amplitude = std::abs(amplitudes[0]);
    if (amplitude == 0) break;
    // Times run from -1/2 to 1/2, so that the step is the phase that the sine gains over all the samples.
    const std::complex<double> tilt = waves[0].correlate(size, [&](std::size_t n) {
      return residual(n) * (static_cast<double>(static_cast<std::ptrdiff_t>(n)) - middle);
    });
    const double curvature = count / 24;
    const double step = (tilt / count / amplitudes[0]).imag() / curvature;
    gain += square(step * amplitude) * curvature;
    const double left = sum_in_lanes(size, [&](std::size_t n) { return square(residual(n)); });
    if (round == most_sine_fit_rounds ||
        (round > 1 && gain <= settled_gain * left + sine_rounding_share * count * square(amplitude)))
      break;

    const double turn = std::clamp(step, -pi, pi) / count;
    frequency += turn / (2 * pi);
    for (std::size_t i = 0; i < amplitudes.size(); ++i)
      amplitudes[i] *= std::polar(1.0, -turn * middle * static_cast<double>(i + 1));
    amplitudes.resize(harmonics);
  }
  for (double& sample : samples) sample += offset;
  return {frequency, std::abs(amplitudes[0])};
}

}  // namespace phasor
