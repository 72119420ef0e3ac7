#include <array>
#include <numeric>

#include "phasor/bands.hpp"
#include "phasor/distortion.hpp"
#include "phasor/envelope.hpp"
#include "phasor/signal_stats.hpp"
#include "support/signals.hpp"
#include "support/streams.hpp"

namespace phasor::testing {
namespace {

double amplitude_of_db(double decibels) { return std::pow(10, decibels / 20); }

TEST_CASE("The weightings follow the table of IEC 61672-1") {
  struct Row {
    double band;
    double a;
    double c;
  };
  for (const Row row : {Row{10, -70.4, -14.3},
                        {15, -39.4, -3.0},
                        {20, -19.1, -0.3},
                        {30, 0, 0},
                        {34, 1.3, -0.3},
                        {40, -2.5, -4.4},
                        {43, -9.3, -11.2}}) {
    CHECK(is_near(power_to_db(weighting_gain(Weighting::a, std::pow(10, row.band / 10))), row.a, 0.05));
    CHECK(is_near(power_to_db(weighting_gain(Weighting::c, std::pow(10, row.band / 10))), row.c, 0.05));
  }
}

TEST_CASE("Standard bands run from 20 Hz to half the rate") {
  const std::vector<Band> thirds = standard_bands(3, 44100);
  REQUIRE(thirds.size() == 31);
  CHECK(is_near(thirds[17].centre_hz, 1000, 1e-9));
  CHECK(is_near(thirds[17].high_hz, 1122.018, 1e-3));
  CHECK(standard_bands(1, 48000, 100, 5000).size() == 6);
  CHECK(is_near(standard_bands(3, 100).front().centre_hz, 0.5, 0.01));
}

TEST_CASE("Bands hold all of a click, wherever it is") {
  Engine engine;
  for (const std::size_t length : {50, 1024, 5000}) {
    for (const std::size_t place : {std::size_t{0}, length / 3, length / 2, length - 1}) {
      Array<float> signal({length, 1}, 0);
      signal[place] = 1;
      const BandLevels levels =
          measured(BandMeter(engine, {1, 1000}, bands_between({0, 125, 500}), {.frame = 1024}), signal);
      CHECK(is_near((levels.power[0] + levels.power[1]) * static_cast<double>(length), 2, 0.01));
      CHECK(is_near(levels.power[1] * static_cast<double>(length), 1.5, 0.03));
    }
  }
}

TEST_CASE("A cut through an offset and a strong tone does not drown a weak band") {
  Engine engine;
  for (const std::size_t length : {8000, 90000}) {
    const auto signal = signal_of(length, 1, 4000, [](double at, std::size_t) {
      return 1 + sine_at(at, 1001.3, 0.5) + sine_at(at, 63, 1e-4);
    });
    const BandLevels levels = measured(BandMeter(engine, {1, 4000}, standard_bands(3, 4000)), signal);
    CHECK(is_near(power_to_db(levels.power[17]), -6.02, 0.02));
    CHECK(is_near(power_to_db(levels.power[5]), -80, 0.1));
    CHECK(power_to_db(levels.power[0]) < -100);
  }
}

TEST_CASE("Bands of a complex signal tell its sides apart") {
  Engine engine;
  const auto signal = signal_of(40000, 2, 1000, [](double at, std::size_t part) {
    return std::cos(tau * (200 * at + static_cast<double>(part) / 4));
  });
  const BandLevels levels =
      measured(BandMeter(engine, {2, 1000, 1, true}, bands_between({-500, 0, 500})), signal);
  CHECK(is_near(power_to_db(levels.power[0]), 0, 0.02));
  CHECK(levels.power[1] < 1e-6);
}

TEST_CASE("An envelope is the size of a band's carrier, in step with it") {
  Engine engine;
  const auto depth = [](double at) { return 0.2 + sine_at(at, 31, 0.1); };
  const auto signal = signal_of(6000, 2, 8000, [&](double at, std::size_t channel) {
    return 9.81 + sine_at(at, 25) + sine_at(at, 2000, channel == 0 ? depth(at) : 0.05);
  });
  const auto want = signal_of(
      6000, 2, 8000, [&](double at, std::size_t channel) { return channel == 0 ? depth(at) : 0.05; });
  CHECK(largest_error(streamed(*make_envelope(engine, {2, 8000}, 1500, 2500), signal, 700), numbers(want),
                      600) < 1e-4);
}

TEST_CASE("Distortion is measured down to -130 dB, with harmonics folded back") {
  Engine engine;
  for (const std::size_t length : {8192, 100000}) {
    Hiss hiss(amplitude_of_db(-130) * 0.5 / std::numbers::sqrt2);
    const auto signal = signal_of(length, 1, 48000, [&](double at, std::size_t) {
      return 0.1 + hiss() +
             0.5 * (sine_at(at, 10007.7) + sine_at(at, 3 * 10007.7, amplitude_of_db(-125)) +
                    sine_at(at, 5000, amplitude_of_db(-120)));
    });
    const Distortion got =
        measured(DistortionMeter(engine, {1, 48000}), signal).channels.at(0).value_or(Distortion{});
    CHECK(is_near(got.level_dbfs(), -6.02, 0.01));
    CHECK(is_near(got.thd_db, -125, 0.2));
    CHECK(is_near(got.snr_db, -power_to_db(1e-12 + 1e-13), 0.2));
    CHECK(is_near(got.sfdr_db, 120, 0.2));
    CHECK(is_near(got.worst_spur.frequency_hz, 5000, 0.1));
    CHECK(is_near(got.harmonics.at(0).frequency_hz, 48000 - 3 * 10007.7, 0.1));
  }
}

TEST_CASE("An ideal converter has its own number of bits, and a band has its share of the noise") {
  Engine engine;
  const auto counts = signal_of<std::int16_t>(
      30011, 1, 48000, [](double at, std::size_t) { return std::round(sine_at(at, 997.13, 1500)); });
  const auto figures = [&](double max_hz) {
    return measured(DistortionMeter(engine, {1, 48000, 2048}, {.max_hz = max_hz}), counts)
        .channels.at(0)
        .value_or(Distortion{});
  };
  CHECK(is_near(figures(24000).enob(), 12, 0.05));
  CHECK(is_near(figures(6000).snr_db - figures(24000).snr_db, 6, 0.5));
}

TEST_CASE("Distortion says what limits it") {
  Engine engine;
  std::vector<Message> heard;
  Hiss hiss(1e-5);
  const auto measure = [&](std::size_t length, const std::function<double(double)>& value) {
    heard.clear();
    const DistortionOptions options{.notify = [&](const Message& message) { heard.push_back(message); }};
    const auto signal =
        signal_of(length, 1, 10000, [&](double at, std::size_t) { return value(at) + hiss(); });
    return measured(DistortionMeter(engine, {1, 10000}, options), signal)
        .channels.at(0)
        .value_or(Distortion{});
  };
  const auto mains = [](double at) { return sine_at(at, 50) + sine_at(at, 150, 0.01); };
  CHECK(is_near(measure(10000, mains).thd_db, -40, 0.01));
  CHECK(heard.empty());
  CHECK(is_near(measure(1700, mains).thd_db, -40, 0.05));
  CHECK(heard.at(0).find("8.5 cycles") != std::string::npos);
  CHECK(failure_of([&] { measure(600, mains); }) == ErrorKind::input);
  CHECK(failure_of([&] { measure(9000, [](double) { return 0.0; }); }) == ErrorKind::input);
  measure(10000, [](double at) { return sine_at(at, 2500); });
  CHECK(heard.at(0).find("harmonic 3 folds") != std::string::npos);
  measure(20000, [](double at) { return at > 0.5 ? sine_at(at, 997) : 0; });
  REQUIRE(heard.at(0).code == codes::unsteady_tone);
  // The advised start leaves a margin after the tone's.
  CHECK(is_near(std::stod(heard[0].facts.at(0).second), 0.55, 0.05));
}

TEST_CASE("Clipping is counted in runs, across the edges of blocks") {
  Engine engine;
  std::mt19937 random(5);
  std::vector<double> samples;
  std::uint64_t want = 0;
  // Blocks of 50 ms are 10 samples long, and no run follows one of its own value.
  for (std::size_t value = 0; samples.size() < 400000; value = (value + 1 + random() % 2) % 3) {
    const std::size_t length = 1 + random() % (random() % 8 == 0 ? 35 : 4);
    samples.insert(samples.end(), length, std::array{-1.0, 0.3, 1.5}[value]);
    if (value != 1 && length >= 3) want += length;
  }
  const ChannelStats stats = measured(StatsMeter(engine, {1, 200}), mono(samples)).at(0);
  const auto count = static_cast<double>(samples.size());
  CHECK(stats.clipped == want);
  CHECK(stats.peak == 1.5);
  CHECK(is_near(stats.mean, std::accumulate(samples.begin(), samples.end(), 0.0) / count, 1e-9));
  CHECK(is_near(stats.power,
                2 * std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0) / count, 1e-9));
}

TEST_CASE("Hum is the mains, or their buzz, and no other tone") {
  Engine engine;
  const auto hum_of = [&](std::initializer_list<double> tones) {
    Hiss hiss(0.05);
    const auto signal = signal_of<float>(16000, 1, 4000, [&](double at, std::size_t) {
      double sum = hiss();
      for (const double hertz : tones) sum += sine_at(at, hertz, 0.02);
      return sum;
    });
    return measured(StatsMeter(engine, {1, 4000}), signal).at(0).hum_hz;
  };
  CHECK(is_near(hum_of({49.87}), 49.87, 0.05));
  CHECK(is_near(hum_of({2 * 60.04, 4 * 60.04, 440}), 60.04, 0.02));
  CHECK(hum_of({}) == 0);
  CHECK(hum_of({100}) == 0);
  CHECK(hum_of({49, 98, 147}) == 0);
}

TEST_CASE("A tone is no cliff") {
  Engine engine;
  for (const double hertz : {440.0, 800.0, 1000.0, 3150.0, 15000.0}) {
    for (const double start : {0.0, 0.7}) {
      const auto signal = signal_of<float>(
          80000, 1, 48000, [&](double at, std::size_t) { return at >= start ? sine_at(at, hertz) : 0; });
      CHECK(measured(StatsMeter(engine, {1, 48000}), signal).at(0).bandwidth_hz == 24000);
    }
  }
}

TEST_CASE("A calibrator's tone is measured without what surrounds it") {
  Engine engine;
  Hiss hiss(1);
  const auto calibrate = [&](const std::function<double(double)>& value) {
    CalibratorMeter meter(engine, {1, 8000});
    meter.add(signal_of(32000, 1, 8000, [&](double at, std::size_t) { return value(at); }));
    return meter.finish(94).at(0);
  };
  const LevelScale scale = calibrate([&](double at) {
    return sine_at(at, 50, 0.003) + (at < 0.3             ? 0.4 * hiss()
                                     : at > 2 && at < 3.5 ? sine_at(at, 251.2, 0.1)
                                                          : 0);
  });
  CHECK(is_near(scale.level(0.01), 94, 0.01));
  CHECK(failure_of([&] { calibrate([&](double) { return hiss(); }); }) == ErrorKind::input);
}

TEST_CASE("A careless call to a meter throws") {
  Engine engine;
  CHECK(failure_of([&] { BandMeter(engine, {1, 8000}, {}); }) == ErrorKind::usage);
  CHECK(failure_of([&] { bands_between({100, 50}); }) == ErrorKind::usage);
  CHECK(failure_of([&] { standard_bands(0, 8000); }) == ErrorKind::usage);
  CHECK(failure_of([&] { BandMeter(engine, {1, 8000}, bands_between({4000, 5000})); }) == ErrorKind::input);
  CHECK(failure_of([&] { make_envelope(engine, {1, 8000}, 0, 100); }) == ErrorKind::usage);
  CHECK(failure_of([&] { make_envelope(engine, {1, 8000}, 1000, 5000); }) == ErrorKind::input);
  CHECK(failure_of([&] { DistortionMeter(engine, {0, 8000}); }) == ErrorKind::usage);
  CHECK(failure_of([&] { DistortionMeter(engine, {1, 8000}).finish(); }) == ErrorKind::input);
  CHECK(failure_of([&] {
          StatsMeter(engine, {2, 8000}).add(Array<float>({2, 100}, 0));
        }) == ErrorKind::usage);
  CHECK(StatsMeter(engine, {2, 8000}).finish().at(1).bandwidth_hz == 4000);
}

}  // namespace
}  // namespace phasor::testing
