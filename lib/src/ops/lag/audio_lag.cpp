#include <bit>

#include "dsp/correlation.hpp"
#include "ops/fft/planes.hpp"
#include "phasor/lag.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor {
namespace {

using Phasor = std::complex<double>;

/// Whitening stops 60 dB below the loud part of the band. Further down lies leakage, not sound.
template <class Magnitude>
double whitening_floor(std::size_t bins, const Magnitude& magnitude) {
  std::vector<double> sample;
  for (std::size_t k = 0; k < bins; k += 1 + bins / 20000) sample.push_back(magnitude(k));
  return 1e-6 * percentile(std::move(sample), 0.98) + 1e-300;
}

Array<Complex> faded_spectrum(Engine& engine, const ArrayView& signal, std::size_t length) {
  const std::size_t size = signal.size();
  const auto mean = static_cast<float>(mean_of(signal));
  const double ramp = std::min(256.0, static_cast<double>(size) / 8);
  const auto faded = [&](std::size_t, float* out) {
    signal.read(0, size, out);
    for (std::size_t i = 0; i < size; ++i)
      out[i] = (out[i] - mean) * static_cast<float>(end_fade(i, size, ramp));
    std::fill(out + size, out + length, 0.0F);
  };
  return forward_planes(engine, {1, 1, length}, {nullptr, 0, faded});
}

/// GCC-PHAT. A negative lag is at the end.
Array<float> whitened_correlation(Engine& engine, const ArrayView& a, const ArrayView& b,
                                  std::size_t length) {
  Array<Complex> cross = faded_spectrum(engine, a, length);
  {
    const Array<Complex> second = faded_spectrum(engine, b, length);
    const auto product = [&](std::size_t k) { return times(std::conj(Phasor(cross[k])), Phasor(second[k])); };
    const double floor = whitening_floor(cross.size(), [&](std::size_t k) { return std::abs(product(k)); });
    engine.pool().for_ranges(cross.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
      for (std::size_t k = begin; k < end; ++k) {
        const Phasor bin = product(k);
        cross[k] = Complex(bin / (std::sqrt(power_of(bin)) + floor));
      }
    });
  }
  return inverse_planes(engine, {1, 1, length}, std::move(cross));
}

AudioLag best_peak(const Array<float>& correlation, std::ptrdiff_t earliest, std::ptrdiff_t latest) {
  const auto at = [&](std::ptrdiff_t lag) { return correlation[wrapped(lag, correlation.size())]; };
  std::ptrdiff_t best = 0;
  for (std::ptrdiff_t lag = earliest; lag <= latest; ++lag) {
    if (std::abs(at(lag)) > std::abs(at(best))) best = lag;
  }
  if (at(best) == 0) return {};
  const int polarity = at(best) > 0 ? 1 : -1;
  const std::ptrdiff_t lobe =
      6 * half_width(1000, [&](std::ptrdiff_t step) { return at(best + step) / at(best); });
  // A rival counts even beyond the allowed lags, or a narrow search would always look sure.
  float rival = 0;
  for (std::ptrdiff_t lag = std::min(earliest, best - 20 * lobe); lag <= std::max(latest, best + 20 * lobe);
       ++lag) {
    const bool apart = std::abs(lag - best) > lobe && std::abs(lag - best) + lobe < std::ssize(correlation);
    if (apart) rival = std::max(rival, std::abs(at(lag)));
  }
  return {
      static_cast<double>(best), polarity,
      rival == 0 && std::ssize(correlation) < 4 * lobe ? 0 : std::max(0.0, 1.0 - rival / std::abs(at(best)))};
}

/// The cross-spectrum of the parts that overlap at `lag`, with each bin's phase weighted by its coherence.
std::vector<Phasor> coherent_phases(Engine& engine, const ArrayView& a, const ArrayView& b,
                                    std::ptrdiff_t lag) {
  const std::size_t start_a = std::max<std::ptrdiff_t>(0, -lag);
  const std::size_t start_b = std::max<std::ptrdiff_t>(0, lag);
  const std::size_t overlap = std::min(a.size() - start_a, b.size() - start_b);
  const std::size_t frame =
      std::clamp<std::size_t>(std::bit_floor(overlap / 8), std::min<std::size_t>(overlap, 32), 4096);
  const Framing framing{frame, divide_up(frame, 2)};
  const std::size_t frames = framing.count(overlap);
  const std::vector<double> window = make_window(Window::hann, frame);
  const std::size_t bins = frame / 2 + 1;
  std::vector<Phasor> cross(bins);
  std::vector<double> power_a(bins);
  std::vector<double> power_b(bins);
  for (std::size_t first = 0; first < frames; first += 64) {
    const std::size_t count = std::min<std::size_t>(64, frames - first);
    const auto windowed = [&](std::size_t row, float* out) {
      const std::size_t start = std::min((first + row / 2) * framing.hop, overlap - frame);
      row % 2 == 0 ? a.read(start_a + start, frame, out) : b.read(start_b + start, frame, out);
      for (std::size_t i = 0; i < frame; ++i) out[i] *= static_cast<float>(window[i]);
    };
    const Array<Complex> spectra = forward_planes(engine, {2 * count, 1, frame}, {nullptr, 0, windowed});
    for (std::size_t pair = 0; pair < count; ++pair) {
      for (std::size_t k = 0; k < bins; ++k) {
        const Phasor from_a = spectra.row(2 * pair)[k];
        const Phasor from_b = spectra.row(2 * pair + 1)[k];
        cross[k] += times(std::conj(from_a), from_b);
        power_a[k] += power_of(from_a);
        power_b[k] += power_of(from_b);
      }
    }
  }
  const double floor = whitening_floor(bins, [&](std::size_t k) { return std::abs(cross[k]); });
  for (std::size_t k = 0; k < bins; ++k) {
    // An offset leaks into the lowest bins, and the highest ones see their own mirror images.
    const bool usable = k >= 2 && k + 2 < bins && power_a[k] * power_b[k] > 0;
    const double coherence = usable ? power_of(cross[k]) / (power_a[k] * power_b[k]) : 0;
    cross[k] *= phase_weight(coherence, static_cast<double>(frames)) / (std::abs(cross[k]) + floor);
    // Converters and resamplers bend the phase of the top tenth, so it decides only if nothing else can.
    if (10 * k > 9 * bins) cross[k] *= 0.01;
  }
  return cross;
}

/// Moves a whole-sample estimate to the nearby shift that best lines up the phases.
void refine(const std::vector<Phasor>& phases, double max_lag, AudioLag& lag) {
  if (phases.size() < 8) return;
  const auto agreement = [&](double shift) {
    const Phasor step = std::polar(1.0, pi * shift / static_cast<double>(phases.size() - 1));
    Phasor sum;
    for (auto bin = phases.rbegin(); bin != phases.rend(); ++bin) sum = times(sum, step) + *bin;
    return sum.real();
  };
  double best = 0;
  double height = std::abs(agreement(0));
  for (double step = 0.25; step > 1e-5; step /= 4) {
    const double centre = best;
    const int reach = step == 0.25 ? static_cast<int>(std::min<std::size_t>(64, phases.size() / 2)) : 3;
    for (int i = -reach; i <= reach; ++i) {
      const double shift = centre + i * step;
      const double value = std::abs(agreement(shift));
      if (value <= height || std::abs(lag.samples + shift) > max_lag) continue;
      best = shift;
      height = value;
    }
  }
  if (height == 0) return;
  lag.samples += best;
  lag.polarity = agreement(best) > 0 ? 1 : -1;
}

}  // namespace

AudioLag find_audio_lag(Engine& engine, const ArrayView& a, const ArrayView& b, double max_lag) {
  for (const ArrayView* signal : {&a, &b}) {
    planes_of(signal->shape);
    require_float_range(*signal, 1e12);
  }
  const auto within = [max_lag](std::size_t size) {
    return static_cast<std::ptrdiff_t>(std::min(static_cast<double>(size - 1), std::ceil(max_lag)));
  };
  const std::ptrdiff_t earliest = -within(a.size());
  const std::ptrdiff_t latest = within(b.size());
  const std::size_t length = fast_length(std::max(a.size() + latest, b.size() - earliest));
  require_memory(3.0 * sizeof(float) * static_cast<double>(length));
  AudioLag lag = best_peak(whitened_correlation(engine, a, b, length), earliest, latest);
  refine(coherent_phases(engine, a, b, static_cast<std::ptrdiff_t>(lag.samples)), max_lag, lag);
  return lag;
}

}  // namespace phasor
