#include "core/numeric.hpp"
#include "phasor/audio_spectrum.hpp"
#include "phasor/error.hpp"

namespace phasor {

double AudioSpectrum::noise_bandwidth_hz() const {
  double sum = 0;
  double squares = 0;
  for (const double weight : make_window(window, frame)) {
    sum += weight;
    squares += weight * weight;
  }
  return rate * squares / square(sum);
}

WelchAverage::WelchAverage(Engine& engine, std::size_t channels, double rate, const WelchOptions& options)
    : engine_(engine),
      result_{Array<double>({channels, options.frame / 2 + 1}, 0), rate, options.frame, options.window},
      spectra_(engine, channels, {options.frame, options.frame - options.frame / 2, true}, options.window,
               [this](std::size_t channel, std::span<const float> power) {
                 double* sums = result_.power.row(channel);
                 for (std::size_t k = 0; k < power.size(); ++k) sums[k] += power[k];
               }) {}

AudioSpectrum WelchAverage::finish() {
  result_.samples = spectra_.samples();
  if (result_.samples == 0)
    throw Error(ErrorKind::input, "holds no samples; give an input or a selection that has some");
  if (result_.samples < result_.frame) {
    const std::size_t channels = result_.power.shape().front();
    Array<float> clip({result_.samples, channels});
    for (std::size_t i = 0; i < clip.size(); ++i) clip[i] = spectra_.waiting(i % channels)[i / channels];
    WelchAverage one_frame(engine_, channels, result_.rate, {result_.samples, result_.window});
    one_frame.add(clip);
    return one_frame.finish();
  }
  spectra_.finish();
  for (double& power : result_.power) power /= static_cast<double>(spectra_.frames());
  return std::move(result_);
}

}  // namespace phasor
