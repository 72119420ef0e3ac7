#include "phasor/audio_spectrum.hpp"
#include "phasor/spectrogram.hpp"
#include "support/signals.hpp"

namespace phasor::testing {
namespace {

/// Welch's average of one channel, by the sum that defines the transform.
std::vector<double> plain_welch(const Array<double>& signal, std::size_t channel, std::size_t frame,
                                Taper taper) {
  const std::vector<double> window = make_window(taper, frame);
  std::vector<double> power(frame / 2 + 1);
  double frames = 0;
  for (std::size_t start = 0; start + frame <= signal.shape()[0]; start += frame - frame / 2, ++frames) {
    for (std::size_t bin = 0; bin < power.size(); ++bin) {
      Wide sum = 0;
      double weight = 0;
      for (std::size_t i = 0; i < frame; ++i) {
        sum += signal.row(start + i)[channel] * window[i] *
               std::polar(1.0, -tau * static_cast<double>(bin * i) / static_cast<double>(frame));
        weight += window[i];
      }
      power[bin] += std::norm(sum / weight) * (bin == 0 || 2 * bin == frame ? 2 : 4);
    }
  }
  for (double& value : power) value /= frames;
  return power;
}

std::vector<double> rows_of_spectrogram(SpectrogramStream& stream, const ArrayView& signal, bool flushes) {
  std::vector<double> values;
  const StreamProcessor::Emit keep = [&](const ArrayView& rows) {
    std::ranges::copy(numbers(rows), std::back_inserter(values));
  };
  in_blocks(signal, 3000, [&](const ArrayView& block) {
    stream.process(block, keep);
    if (flushes) stream.flush(keep);
  });
  stream.finish(keep);
  return values;
}

TEST_CASE("Welch's average follows its formula") {
  Engine engine;
  Hiss hiss(0.1);
  const auto signal = signal_of(700, 3, 1, [&](double, std::size_t) { return 0.2 + hiss(); });
  for (const std::size_t frame : {64, 45}) {
    const AudioSpectrum spectrum =
        measured(WelchAverage(engine, 3, 8000, {frame, {Window::kaiser, 5}}), signal);
    const std::vector<double> want = plain_welch(signal, 2, frame, {Window::kaiser, 5});
    for (std::size_t bin = 0; bin < want.size(); ++bin)
      CHECK(is_near(spectrum.channel(2)[bin] / want[bin], 1, 1e-6));
    CHECK(spectrum.frequencies().at(3) == 3 * 8000.0 / static_cast<double>(frame));
  }
}

TEST_CASE("A spectrum has the same bytes whatever the threads and the blocks") {
  const Array<float> signal = noise({300000, 2}, 3);
  Engine one({.threads = 1});
  Engine many({.threads = 5});
  WelchAverage at_once(one, 2, 8000, {512});
  at_once.add(signal);
  CHECK(numbers(at_once.finish().power) ==
        numbers(measured(WelchAverage(many, 2, 8000, {512}), signal).power));
}

TEST_CASE("A live spectrogram has the rows of one that waits, however quiet it gets") {
  Engine engine({.threads = 3});
  Hiss hiss(1);
  const auto signal =
      signal_of<float>(40000, 2, 1, [&](double at, std::size_t) { return hiss() * std::exp(-at / 2000); });
  for (const std::size_t hop : {50, 333}) {
    const SpectrogramOptions options{{200, hop}};
    CHECK(rows_of_spectrogram(*make_spectrogram(engine, {2}, options), signal, true) ==
          rows_of_spectrogram(*make_spectrogram(engine, {2}, options), signal, false));
  }
}

TEST_CASE("A spectrogram's decibels are those of its powers, down to the floor") {
  Engine engine;
  Hiss hiss(1);
  const auto signal = signal_of<float>(
      3000, 1, 1, [&](double at, std::size_t) { return at < 2000 ? hiss() * std::exp(-at / 200) : 0; });
  const auto decibels = rows_of_spectrogram(*make_spectrogram(engine, {}, {{64, 64}}), signal, false);
  std::size_t at = 0;
  ShortTimeSpectra spectra(engine, 1, {64, 64}, Window::hann,
                           [&](std::size_t, std::span<const float> powers) {
                             for (const float power : powers)
                               REQUIRE(is_near(decibels.at(at++), power_to_db(power), 3e-5));
                           });
  spectra.add(signal);
  CHECK(spectra.waiting(0)[7] == signal[7]);
  spectra.finish();
  CHECK(at == decibels.size());
  CHECK(decibels.back() == lowest_db);
}

TEST_CASE("Sound after the last frame is reported, but more of the same is not") {
  Engine engine;
  Hiss hiss(0.05);
  const auto is_reported = [&](const std::function<double(double)>& value, Detrend detrend = Detrend::none) {
    bool heard = false;
    const WelchOptions options{.frame = 1000, .detrend = detrend, .notify = [&](const Message& message) {
                                 heard = message.code == codes::sound_after_last_frame;
                               }};
    measured(WelchAverage(engine, 1, 1000, options),
             signal_of<float>(1900, 1, 1000, [&](double at, std::size_t) { return value(at); }));
    return heard;
  };
  CHECK(is_reported([](double at) { return at > 1.6 ? sine_at(at, 100) : 0; }));
  CHECK(is_reported([](double at) { return sine_at(at, at > 1.55 ? 300 : 100); }));
  CHECK(is_reported([](double at) { return at > 1.8985 ? 1 : 0; }));
  CHECK(is_reported([](double at) { return 1 + (at > 1.6 ? sine_at(at, 100, 0.01) : 0); }));
  CHECK(!is_reported([](double at) { return 0.3 + sine_at(at, 100.4) + sine_at(at, 3.3); }));
  CHECK(!is_reported([](double) { return 0.1; }));
  CHECK(!is_reported([](double) { return 0; }));
  CHECK(!is_reported([](double) { return 0.3; }, Detrend::mean));
  CHECK(!is_reported([](double at) { return 0.3 * at; }, Detrend::linear));
  for (int trial = 0; trial < 20; ++trial) CHECK(!is_reported([&](double) { return hiss(); }));
}

TEST_CASE("The latest spectrum forgets what came before, and the whole one does not") {
  Engine engine;
  WelchAverage average(engine, 1, 1000, {100});
  CHECK(!average.latest());
  for (const double hertz : {100.0, 300.0}) {
    average.add(
        signal_of(2000, 1, 1000, [&](double at, std::size_t) { return sine_at(at, hertz, 100 / hertz); }));
    CHECK(is_near(find_peaks(average.latest().value_or(AudioSpectrum{}), 0, 1).at(0).frequency_hz, hertz, 1));
  }
  CHECK(is_near(find_peaks(average.finish(), 0, 1).at(0).level_dbfs, -3, 0.2));
}

TEST_CASE("A careless call for a spectrum throws") {
  Engine engine;
  const Array<float> planar({2, 500}, 1);
  const auto is_refused = [](const auto& call) { return failure_of(call) == ErrorKind::usage; };
  CHECK(is_refused([&] { WelchAverage(engine, 0, 8000); }));
  CHECK(is_refused([&] { WelchAverage(engine, 1, 0); }));
  CHECK(is_refused([&] { WelchAverage(engine, 1, 8000, {0}); }));
  CHECK(is_refused([&] { WelchAverage(engine, {.channels = 3, .is_iq = true}); }));
  CHECK(is_refused([&] { WelchAverage(engine, 2, 8000).add(planar); }));
  CHECK(is_refused([&] { measured(WelchAverage(engine, 500, 8000, {2, {Window::kaiser, -1}}), planar); }));
  CHECK(is_refused([&] { find_peaks(AudioSpectrum{}, 0, 1); }));
  CHECK(is_refused([&] { find_peaks(AudioSpectrum{Array<double>({1, 9}, 1), 8000, 100}, 0, 1); }));
  CHECK(is_refused([&] { ShortTimeSpectra(engine, 1, {}, Window::hann, {}); }));
  CHECK(is_refused([&] { make_spectrogram(engine, {}, {{64, 0}}); }));
  CHECK(failure_of([&] { WelchAverage(engine, 1, 8000).finish(); }) == ErrorKind::input);
  CHECK(failure_of([&] {
          WelchAverage(engine, 1, 8000).add(Array<float>({9, 1}, std::nanf("")));
        }) == ErrorKind::input);

  WelchAverage finished(engine, 500, 8000);
  finished.add(planar);
  CHECK(is_refused([&] { find_peaks(finished.finish(), 500, 1); }));
  CHECK(is_refused([&] { finished.add(planar); }));
  CHECK(is_refused([&] { finished.finish(); }));
  CHECK(is_refused([&] { finished.latest(); }));
}

}  // namespace
}  // namespace phasor::testing
