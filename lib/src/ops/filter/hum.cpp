#include "ops/filter/hum.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/numeric.hpp"
#include "dsp/sums.hpp"
#include "phasor/fft.hpp"
#include "phasor/window.hpp"

namespace phasor {
namespace {

/// Each tone costs five passes, so among many notches only the strongest are measured.
constexpr std::size_t most_hums = 48;
/// With fewer cycles, a tone cannot be told from its own mirror image.
constexpr double fewest_hum_cycles = 4;

/// A tone as a table of one run of samples, and a turn for each run.
struct Oscillator {
  static constexpr std::size_t run = 256;

  explicit Oscillator(double its_frequency) : frequency(its_frequency) {
    for (std::size_t i = 0; i < run; ++i) {
      const std::complex<double> point = at(i);
      cosines[i] = static_cast<float>(point.real());
      sines[i] = static_cast<float>(point.imag());
    }
  }
  std::complex<double> at(std::size_t n) const {
    return std::polar(1.0, 2 * pi * frequency * static_cast<double>(n));
  }

  double frequency;
  std::array<float, run> cosines{};
  std::array<float, run> sines{};
};

/// The complex amplitude, at sample 0, of a tone seen through a Hann window from sample `start` on.
std::complex<double> demodulate(std::span<const float> samples, std::span<const float> window,
                                std::size_t start, const Oscillator& tone) {
  std::complex<double> sum;
  for (std::size_t first = 0; first < window.size(); first += Oscillator::run) {
    const auto along = [&, x = &samples[start + first], weights = &window[first]](const float* wave) {
      return sum_in_lanes(std::min(Oscillator::run, window.size() - first),
                          [&](std::size_t i) { return x[i] * weights[i] * wave[i]; });
    };
    sum += std::conj(times(tone.at(start + first), {along(tone.cosines.data()), along(tone.sines.data())}));
  }
  return sum * (4.0 / static_cast<double>(window.size()));
}

void keep_strongest(Engine& engine, std::vector<FilterBand>& bands, std::span<const float> samples,
                    std::span<const float> window) {
  const std::size_t length = std::bit_ceil(window.size());
  Array<float> windowed({length}, 0);
  for (std::size_t i = 0; i < window.size(); ++i) windowed[i] = samples[i] * window[i];
  Array<Complex> bins({length / 2 + 1});
  RealFft<float>(engine, {length}).forward(windowed, bins);
  std::vector<std::pair<double, FilterBand>> ranked;
  for (const FilterBand& band : bands) {
    const auto bin_of = [&](double frequency) {
      return std::lround(std::min(frequency, 0.5) * static_cast<double>(length));
    };
    double strongest = 0;
    for (long bin = bin_of(band.low); bin <= bin_of(band.high); ++bin)
      strongest = std::max(strongest, power_of<double>(bins[bin]));
    ranked.emplace_back(strongest, band);
  }
  std::ranges::stable_sort(ranked, std::greater{}, &std::pair<double, FilterBand>::first);
  bands.resize(most_hums);
  for (std::size_t i = 0; i < most_hums; ++i) bands[i] = ranked[i].second;
}

}  // namespace

std::vector<Hum> take_out_hum(Engine& engine, const std::vector<FilterBand>& bands,
                              std::span<float> samples) {
  const std::size_t size = samples.size();
  std::vector<FilterBand> measured = bands;
  std::erase_if(measured, [&](const FilterBand& band) {
    return (band.low + band.high) / 2 * static_cast<double>(size) < fewest_hum_cycles;
  });
  if (measured.empty()) return {};
  const std::vector<double> hann = make_window(Window::hann, size - size / 4);
  const std::vector<float> window(hann.begin(), hann.end());
  if (measured.size() > most_hums) keep_strongest(engine, measured, samples, window);

  std::vector<Hum> hums;
  for (const FilterBand& band : measured) {
    // The phase that the hum gains between two looks at it gives its true frequency.
    const Oscillator nominal((band.low + band.high) / 2);
    const auto apart = static_cast<std::size_t>(
        std::min(static_cast<double>(size - window.size()), 0.5 / (band.high - band.low)));
    const double gained = std::arg(demodulate(samples, window, apart, nominal) *
                                   std::conj(demodulate(samples, window, 0, nominal)));
    const double frequency =
        std::clamp(nominal.frequency + gained / (2 * pi * static_cast<double>(apart)), band.low, band.high);
    hums.push_back({demodulate(samples, window, 0, Oscillator(frequency)), frequency});
    add_hum({-hums.back().amplitude, frequency}, samples);
  }
  return hums;
}

void add_hum(const Hum& hum, std::span<float> samples) {
  const Oscillator tone(hum.frequency);
  for (std::size_t first = 0; first < samples.size(); first += Oscillator::run) {
    const Complex turned(times(hum.amplitude, tone.at(first)));
    const std::size_t count = std::min(Oscillator::run, samples.size() - first);
    for (std::size_t i = 0; i < count; ++i)
      samples[first + i] += turned.real() * tone.cosines[i] - turned.imag() * tone.sines[i];
  }
}

}  // namespace phasor
