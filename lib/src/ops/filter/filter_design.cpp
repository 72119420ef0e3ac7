#include "ops/filter/filter_design.hpp"

#include "dsp/kaiser.hpp"
#include "ops/fft/planes.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"
#include "phasor/window.hpp"

namespace phasor {
namespace {

using Phasor = std::complex<double>;

/// How far mains frequency wanders, as a fraction.
constexpr double drift = 0.005;

/// The complex amplitude, at sample 0, of a tone seen through `window` from sample `start` on.
Phasor demodulate(const std::vector<float>& samples, const std::vector<double>& window, std::size_t start,
                  double frequency) {
  const Phasor step = std::polar(1.0, -2 * pi * frequency);
  Phasor turn = std::polar(1.0, -2 * pi * frequency * static_cast<double>(start));
  Phasor sum;
  for (std::size_t i = 0; i < window.size(); ++i, turn = times(turn, step))
    sum += turn * (window[i] * samples[start + i]);
  return sum * (4.0 / static_cast<double>(window.size()));
}

void add_tone(std::vector<float>& samples, Phasor amplitude, double frequency) {
  const Phasor step = std::polar(1.0, 2 * pi * frequency);
  for (float& sample : samples) {
    sample += static_cast<float>(amplitude.real());
    amplitude = times(amplitude, step);
  }
}

}  // namespace

FilterDesign::FilterDesign(const AudioFilterOptions& options, double rate) {
  const auto normalised = [rate](double hertz) {
    if (hertz > 0 && hertz < rate / 2) return hertz / rate;
    throw Error(ErrorKind::input, "holds frequencies only up to " + rounded(rate / 2, 6) +
                                      " Hz, so it cannot be filtered at " + rounded(hertz, 6) +
                                      " Hz; choose a lower frequency");
  };
  const auto transition_at = [](double cutoff) { return std::min(0.2 * cutoff, 2 * (0.5 - cutoff)); };
  if (options.lowpass != 0) {
    const double cutoff = normalised(options.lowpass);
    add_stage({{cutoff, 0.5}}, transition_at(cutoff), 100);
  }
  if (options.highpass != 0) {
    const double cutoff = normalised(options.highpass);
    add_stage({{0, cutoff}}, transition_at(cutoff), 100);
  }
  for (const double notch : options.notches) add_notch(normalised(notch), options.harmonics);
}

void FilterDesign::add_stage(std::vector<Band> stops, double transition, double attenuation_db) {
  const double half_length = KaiserWindow(attenuation_db).half_length(transition);
  require_memory(half_length * 100);
  stages_.push_back({std::move(stops), attenuation_db, static_cast<std::size_t>(half_length)});
  reach_ += stages_.back().half_length;
}

void FilterDesign::add_notch(double frequency, std::size_t harmonics) {
  // Each multiple drifts that many times as far, but its flanks are as steep as the first one's.
  const double transition = (0.1 - drift) * frequency;
  std::vector<Band> stops;
  for (std::size_t multiple = 1; multiple <= harmonics && static_cast<double>(multiple) * frequency < 0.5;
       ++multiple) {
    const double centre = static_cast<double>(multiple) * frequency;
    hums_.push_back({centre * (1 - drift), centre * (1 + drift)});
    const Band stop{hums_.back().low - transition / 2, std::min(0.5, hums_.back().high + transition / 2)};
    if (!stops.empty() && stop.low < stops.back().high + transition) {
      stops.back().high = stop.high;
    } else {
      stops.push_back(stop);
    }
  }
  add_stage(std::move(stops), transition, 76);
}

Array<float> FilterDesign::response(Engine& engine, std::size_t length) const {
  Array<float> gains({length / 2 + 1}, 1);
  for (const Stage& stage : stages_) {
    const KaiserWindow window(stage.attenuation_db);
    Array<float> taps({length}, 0);
    for (std::size_t i = 0; i <= stage.half_length; ++i) {
      const auto offset = static_cast<double>(i);
      double tap = i == 0 ? 1 : 0;
      for (const Band& stop : stage.stops) {
        tap -= 2 * stop.high * sinc(2 * stop.high * offset) - 2 * stop.low * sinc(2 * stop.low * offset);
      }
      taps[i] = taps[(length - i) % length] =
          static_cast<float>(tap * window(offset / static_cast<double>(stage.half_length)));
    }
    const Array<Complex> bins = forward_planes(engine, {1, 1, length}, {taps.data(), length});
    for (std::size_t k = 0; k < gains.size(); ++k) gains[k] *= bins[k].real();
  }
  return gains;
}

std::vector<float> FilterDesign::extension(std::vector<float> inward) const {
  std::vector<float> beyond(reach_);
  const std::size_t size = inward.size();
  const std::vector<double> window = make_window(Window::hann, hums_.empty() ? 0 : size - size / 4);
  for (const Band& hum : hums_) {
    const double nominal = (hum.low + hum.high) / 2;
    if (nominal * static_cast<double>(size) < 4) continue;  // too few cycles to measure
    // The phase that the hum gains between two looks at it gives its true frequency.
    const auto apart = static_cast<std::size_t>(
        std::min(static_cast<double>(size - window.size()), 0.5 / (hum.high - hum.low)));
    const double gained = std::arg(demodulate(inward, window, apart, nominal) *
                                   std::conj(demodulate(inward, window, 0, nominal)));
    const double frequency =
        std::clamp(nominal + gained / (2 * pi * static_cast<double>(apart)), hum.low, hum.high);
    const Phasor amplitude = demodulate(inward, window, 0, frequency);
    add_tone(inward, -amplitude, frequency);
    add_tone(beyond, amplitude * std::polar(1.0, -2 * pi * frequency), -frequency);
  }
  for (std::size_t i = 0; i < reach_; ++i)
    beyond[i] += inward[mirrored(static_cast<std::ptrdiff_t>(i + 1), size)];
  return beyond;
}

}  // namespace phasor
