#include "phasor/audio_spectrum.hpp"
#include "support/signals.hpp"

namespace phasor::testing {
namespace {

const std::vector<Taper> every_taper{
    Window::none,    Window::hann,   Window::hamming,     Window::blackman,   Window::blackman_harris,
    Window::flattop, Window::kaiser, {Window::kaiser, 7}, {Window::kaiser, 2}};

TEST_CASE("A tone is found between bins through every window") {
  Engine engine;
  for (const Taper window : every_taper) {
    for (const double hertz : {200.0, 200.3, 200.5}) {
      const auto signal =
          signal_of(4096, 1, 1024, [&](double at, std::size_t) { return sine_at(at, hertz, 0.1); });
      const auto peaks = find_peaks(measured(WelchAverage(engine, 1, 1024, {1024, window}), signal), 0, 3);
      REQUIRE(!peaks.empty());
      CHECK(is_near(peaks[0].frequency_hz, hertz, 0.01));
      CHECK(is_near(peaks[0].level_dbfs, -20, 0.03));
      CHECK((peaks.size() == 1 || peaks[1].level_dbfs < -130));
    }
  }
}

TEST_CASE("An offset, a drift or a tone at half the rate hides no weaker tone") {
  Engine engine;
  const std::vector<std::function<double(double)>> backgrounds{
      [](double) { return 3.0; }, [](double at) { return at - 1.5; },
      [](double at) { return (at - 1.4) * (at - 1.4); }, [](double at) { return 5 * std::exp(-at); },
      [](double at) { return std::cos(tau * 500 * at); }};
  for (std::size_t index = 0; index < backgrounds.size(); ++index) {
    Hiss hiss(1e-4);
    const auto signal = signal_of(3000, 1, 1000, [&](double at, std::size_t) {
      return backgrounds[index](at) + sine_at(at, 210, 0.02) + hiss();
    });
    for (const Taper window : every_taper) {
      for (const WelchOptions& options : {WelchOptions{8192, window},
                                          {1000, window},
                                          {8192, window, Detrend::mean},
                                          {8192, window, Detrend::linear}}) {
        INFO("background " << index << ", window " << static_cast<int>(window.shape) << ", frame "
                           << options.frame);
        const auto peaks = find_peaks(measured(WelchAverage(engine, 1, 1000, options), signal), 0, 1);
        REQUIRE(peaks.size() == 1);
        CHECK(is_near(peaks[0].frequency_hz, 210, 0.2));
      }
    }
  }
}

TEST_CASE("A peak too slow for its frame is mentioned, and not listed") {
  Engine engine;
  const auto signal = signal_of(
      4000, 1, 1000, [](double at, std::size_t) { return sine_at(at, 1.2) + sine_at(at, 100, 0.1); });
  Code heard;
  const auto peaks = find_peaks(measured(WelchAverage(engine, 1, 1000, {1000}), signal), 0,
                                PeakOptions{.notify = [&](const Message& message) { heard = message.code; }});
  CHECK(is_near(peaks.at(0).frequency_hz, 100, 0.01));
  CHECK(heard == codes::too_slow_for_frame);
}

TEST_CASE("Peaks are the same at any scale") {
  Engine engine;
  const auto check = [&]<class T>(T scale) {
    Hiss hiss(0.01);
    const auto signal = signal_of<T>(
        5000, 1, 1000, [&](double at, std::size_t) { return scale * (sine_at(at, 123.4) + hiss()); });
    const AudioPeak peak = find_peaks(measured(WelchAverage(engine, 1, 1000, {1024}), signal), 0, 1).at(0);
    CHECK(is_near(peak.frequency_hz, 123.4, 0.01));
    CHECK(is_near(std::sqrt(peak.power) / scale, 1, 0.01));
    CHECK(is_near(peak.level_dbfs, std::max(lowest_db, 20 * std::log10(double{scale})), 0.1));
  };
  for (const float scale : {1e-35F, 1e-20F, 1e20F, 1e37F}) check(scale);
  for (const double scale : {1e-130, 1e130}) check(scale);
}

TEST_CASE("Double precision keeps a ripple on a large offset") {
  Engine engine;
  const auto pressure =
      signal_of(4000, 1, 100, [](double at, std::size_t) { return 101325 + sine_at(at, 7.3, 1e-3); });
  const AudioPeak peak = find_peaks(measured(WelchAverage(engine, 1, 100, {1024}), pressure), 0, 1).at(0);
  CHECK(is_near(peak.frequency_hz, 7.3, 0.002));
  CHECK(is_near(peak.level_dbfs, -60, 0.02));
}

TEST_CASE("A complex signal has two sides, which wrap around") {
  Engine engine;
  for (const std::size_t frame : {256, 255}) {
    for (const double hertz : {-300.7, 0.0, 498.9}) {
      const auto signal = signal_of<float>(2000, 2, 1000, [&](double at, std::size_t part) {
        return 0.5 * (part == 0 ? std::cos(tau * hertz * at) : std::sin(tau * hertz * at));
      });
      const auto peaks =
          find_peaks(measured(WelchAverage(engine, {2, 1000, 1, true, 1e9}, {frame}), signal), 0, 2);
      CHECK(is_near(std::remainder(peaks.at(0).frequency_hz - 1e9 - hertz, 1000), 0, 0.01));
      CHECK(is_near(peaks[0].level_dbfs, -6.02, 0.01));
      CHECK((peaks.size() == 1 || peaks[1].level_dbfs < -130));
    }
  }
}

TEST_CASE("Weighting decides which peak is the strongest") {
  Engine engine;
  const auto signal = signal_of(
      8000, 1, 8000, [](double at, std::size_t) { return sine_at(at, 100) + sine_at(at, 1000, 0.2); });
  const auto peaks = find_peaks(measured(WelchAverage(engine, 1, 8000), signal), 0,
                                PeakOptions{.count = 2, .weighting = Weighting::a});
  CHECK(is_near(peaks.at(0).frequency_hz, 1000, 0.01));
  CHECK(is_near(peaks.at(1).level_dbfs, -19.1, 0.06));
}

TEST_CASE("Limits leave out a tone, and its side lobes too") {
  Engine engine;
  const auto signal = signal_of(
      4096, 1, 1024, [](double at, std::size_t) { return sine_at(at, 100.4) + sine_at(at, 300, 0.01); });
  for (const Taper window : every_taper) {
    const auto peaks =
        find_peaks(measured(WelchAverage(engine, 1, 1024, {1024, window}), signal), 0, 1, 103, 400);
    CHECK(is_near(peaks.at(0).frequency_hz, 300, 0.3));
  }
}

}  // namespace
}  // namespace phasor::testing
