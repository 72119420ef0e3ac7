#include "phasor/image_spectrum.hpp"

#include "support/scenes.hpp"

namespace phasor::testing {
namespace {

Array<float> oblique_grating() {
  return image_of(90, 128,
                  [](double y, double x) { return 50 + 6 * std::cos(tau * (0.1234 * y - 0.2101 * x) + 1); });
}

TEST_CASE("an image's peak is placed between bins through every window") {
  Engine engine;
  for (const Taper window :
       {Taper(Window::none), Taper(Window::hann), Taper(Window::hamming), Taper(Window::blackman_harris),
        Taper(Window::flattop), Taper(Window::kaiser, 14)}) {
    const ImageSpectrum spectrum =
        image_spectrum(engine, plus(oblique_grating(), noise({90, 128}, 1, 0.2F)), {2, 2, "um"}, {window});
    const ImagePeak peak = find_peaks(spectrum, 1).at(0);
    CHECK(std::abs(2 * peak.fy - 0.1234) * 90 < 0.05);
    CHECK(std::abs(2 * peak.fx + 0.2101) * 128 < 0.05);
    CHECK(std::abs(peak.amplitude / 6 - 1) < 0.02);
    CHECK(peak.prominence_db > significant_prominence_db);
  }
}

TEST_CASE("tiny and huge images have the same peaks") {
  Engine engine;
  const Array<float> image = plus(oblique_grating(), noise({90, 128}, 1));
  const ImagePeak usual = find_peaks(image_spectrum(engine, image), 1).at(0);
  for (const double gain : {1e-21, 1e-33, 1e30}) {
    const ImagePeak peak = find_peaks(image_spectrum(engine, scaled(image, gain)), 1).at(0);
    CHECK(std::abs(peak.period() / usual.period() - 1) < 1e-5);
    CHECK(std::abs(peak.amplitude / gain / usual.amplitude - 1) < 1e-4);
  }
  for (const double gain : {1e-60, 1e60})
    CHECK(failure_of([&] { image_spectrum(engine, scaled(image, gain)); }) == ErrorKind::input);
}

TEST_CASE("noise in an image stays below the chance prominence") {
  Engine engine;
  for (const std::size_t side : {32, 100, 256}) {
    const ImageSpectrum spectrum =
        image_spectrum(engine, with_shot_noise(Array<float>({side, side}, 100), 3, 1));
    const double prominence = find_peaks(spectrum, 1).at(0).prominence_db;
    CHECK(prominence < chance_prominence_db(spectrum));
    CHECK(prominence > chance_prominence_db(spectrum) - 8);
    CHECK(find_interference(spectrum).empty());
  }
}

TEST_CASE("a surface's density is flat for white noise, and sums to the variance") {
  Engine engine;
  const Array<float> tilt = image_of(200, 256, [](double y, double x) { return 1e3 + 2 * y - 5 * x; });
  const Array<float> surface = plus(noise({200, 256}, 2, 3), tilt);
  for (const Window window : {Window::none, Window::hann}) {
    const RadialProfile rings =
        radial_density(image_spectrum(engine, surface, {0.5, 0.5, "um"}, {window, true}));
    double variance = 0;
    double level = 0;
    for (std::size_t ring = 0; ring < rings.power.size(); ++ring) {
      variance += tau * rings.frequencies().at(static_cast<double>(ring)) * rings.power[ring] * rings.step;
      if (ring >= 20 && ring < 90) level += rings.power[ring] / 70;
    }
    CHECK(std::abs(variance / 9 - 1) < 0.03);
    CHECK(std::abs(level / (9 * 0.25) - 1) < 0.05);
    CHECK(rings.frequencies().unit == "cycles/um");
  }
}

TEST_CASE("the power of pages is averaged") {
  Engine engine;
  ImageSpectrumAverage average(engine);
  const Array<float> wave = image_of(16, 32, [](double, double x) { return std::cos(tau * x / 4); });
  average.add(scaled(wave, 1));
  average.add(scaled(wave, 7));
  CHECK(failure_of([&] { average.add(noise({16, 30}, 1)); }) == ErrorKind::input);
  const ImageSpectrum spectrum = average.finish();
  CHECK(std::abs(spectrum.amplitude.row(0)[8] - 5) < 1e-5);
  CHECK(spectrum.fx().at(8) == 0.25);
}

TEST_CASE("careless image spectra throw or are empty") {
  Engine engine;
  CHECK(find_peaks(ImageSpectrum{}, 1).empty());
  CHECK(failure_of([&] { radial_profile(ImageSpectrum{}); }) == ErrorKind::usage);
  CHECK(failure_of([&] { find_peaks({Array<float>({4, 3}, 1), 40, 40, {}}, 1); }) == ErrorKind::usage);
  CHECK(failure_of([&] { image_spectrum(engine, {}); }) == ErrorKind::input);
  CHECK(failure_of([&] { image_spectrum(engine, noise({4, 4}, 1), {0, 0, "um"}); }) == ErrorKind::usage);
  CHECK(failure_of([&] { ImageSpectrumAverage(engine).finish(); }) == ErrorKind::input);
  CHECK(failure_of([&] { radial_density(image_spectrum(engine, noise({1, 40}, 1))); }) == ErrorKind::input);
}

}  // namespace
}  // namespace phasor::testing
