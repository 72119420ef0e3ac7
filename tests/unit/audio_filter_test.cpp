#include "phasor/fft.hpp"
#include "phasor/filter.hpp"
#include "support/streams.hpp"

namespace phasor::testing {
namespace {

/// A rate at which each bin of `filter_gains` is one hertz.
constexpr std::size_t filter_rate = 16384;

std::vector<double> filter_gains(Engine& engine, const AudioFilterOptions& options) {
  Array<float> click({filter_rate}, 0);
  click[filter_rate / 2] = 1;
  Array<double> taps(filter_audio(engine, click, filter_rate, options));
  std::rotate(taps.begin(), &taps[filter_rate / 2], taps.end());
  Array<Wide> bins({filter_rate / 2 + 1});
  RealFft<double>(engine, {filter_rate}).forward(taps, bins);
  std::vector<double> gains;
  double largest_imaginary = 0;
  for (const Wide& bin : bins) {
    gains.push_back(bin.real());
    largest_imaginary = std::max(largest_imaginary, std::abs(bin.imag()));
  }
  REQUIRE(largest_imaginary < 1e-5);
  return gains;
}

/// How far the gains from `low` to `high` hertz lie from `want`.
double gain_error(const std::vector<double>& gains, double low, double high, double want) {
  double largest = 0;
  for (auto bin = static_cast<std::size_t>(std::ceil(low));
       bin < gains.size() && static_cast<double>(bin) <= high; ++bin)
    largest = std::max(largest, std::abs(gains[bin] - want));
  return largest;
}

double amplitude_of(double db) { return std::pow(10, db / 20); }

}  // namespace

TEST_CASE("A cut-off is at -6 dB, and flat or 90 dB down beyond 10%") {
  Engine engine;
  for (double cutoff = 100; cutoff < 8100; cutoff += 233) {
    INFO(cutoff << " Hz");
    const std::vector<double> low = filter_gains(engine, {.lowpass = cutoff});
    const std::vector<double> high = filter_gains(engine, {.highpass = cutoff});
    REQUIRE(gain_error(low, cutoff, cutoff, 0.5) < 1e-4);
    REQUIRE(gain_error(high, cutoff, cutoff, 0.5) < 1e-4);
    REQUIRE(gain_error(low, 0, 0.9 * cutoff, 1) < amplitude_of(-90));
    REQUIRE(gain_error(low, 1.1 * cutoff, HUGE_VAL, 0) < amplitude_of(-90));
    REQUIRE(gain_error(high, 0, 0.9 * cutoff, 0) < amplitude_of(-90));
    REQUIRE(gain_error(high, 1.1 * cutoff, HUGE_VAL, 1) < amplitude_of(-90));
  }
}

TEST_CASE("Notches have their stated depth and width") {
  Engine engine;
  const std::vector<double> usual = filter_gains(engine, {.notches = {400}, .harmonics = 3});
  const std::vector<double> chosen =
      filter_gains(engine, {.notches = {400}, .harmonics = 3, .notch_width = 20});
  for (const double centre : {400, 800, 1200}) {
    REQUIRE(gain_error(usual, 0.995 * centre, 1.005 * centre, 0) < amplitude_of(-60));
    REQUIRE(gain_error(usual, centre + 50, centre + 350, 1) < 0.01);
    REQUIRE(gain_error(chosen, centre - 2, centre + 2, 0) < amplitude_of(-60));
    REQUIRE(gain_error(chosen, centre - 10, centre - 10, 0.5) +
                gain_error(chosen, centre + 10, centre + 10, 0.5) <
            1e-3);
    REQUIRE(gain_error(chosen, centre - 380, centre - 20, 1) < 1e-3);
  }
  REQUIRE(gain_error(usual, 0, 360, 1) < 0.01);
}

TEST_CASE("Overlapping notches multiply") {
  Engine engine;
  const std::vector<double> notches{500, 500, 520, 560, 610, 3000};
  std::vector<double> product(filter_rate / 2 + 1, 1);
  for (const double notch : notches) {
    const std::vector<double> gains = filter_gains(engine, {.notches = {notch}});
    for (std::size_t bin = 0; bin < gains.size(); ++bin) product[bin] *= gains[bin];
  }
  REQUIRE(largest_error(filter_gains(engine, {.notches = notches}), product) < 1e-3);
}

TEST_CASE("A signal is mirrored beyond its ends, however long the filter is") {
  Engine engine;
  // These cosines are their own mirror images at both ends, so each is only scaled.
  for (const std::size_t length : {9, 200, 1001, 6000}) {
    const auto wave = [&](double half_cycles, double i) {
      return std::cos(tau / 2 * half_cycles * i / static_cast<double>(length - 1));
    };
    const auto fast = static_cast<double>(length - 3);
    const std::vector<double> signal = sampled(length, [&](double i) { return 2 + wave(fast, i); });
    for (const double cutoff : {1e-12, 1e-3, 0.05}) {
      INFO(length << " samples at " << cutoff);
      const auto filter = make_audio_filter(engine, 1, 1, {.highpass = cutoff});
      REQUIRE(largest_error(streamed(*filter, mono(signal), 700),
                            sampled(length, [&](double i) { return wave(fast, i); })) < 1e-4);
    }
  }
}

TEST_CASE("Hum is removed right up to both ends, among many notches too") {
  Engine engine;
  const auto voice = [](double i) { return 0.1 * std::cos(tau * 0.4 * i); };
  for (const std::size_t length : {3001, 12001}) {
    const std::vector<double> signal = sampled(length, [&](double i) {
      return voice(i) + 0.3 * std::sin(tau * 50.1 * i / 8000 + 1) +
             0.2 * std::sin(tau * 55 * 50.1 * i / 8000);
    });
    const auto filter = make_audio_filter(engine, 1, 8000, {.notches = {50}, .harmonics = 58});
    REQUIRE(largest_error(streamed(*filter, mono(signal), 999), sampled(length, voice)) < 0.01);
  }
}

TEST_CASE(
    "A filter's bytes depend on neither threads nor blocks, and a live one answers within its latency") {
  Engine one({.threads = 1});
  Engine several({.threads = 3});
  const Array<float> signal = noise({30000, 3}, 1);
  const Array<float> kernel = noise({3, 3000}, 2, 0.02F);
  for (AudioFilterOptions options : {AudioFilterOptions{.lowpass = 1000}, AudioFilterOptions{.notches = {60}},
                                     AudioFilterOptions{.highpass = 300, .kernel = kernel, .tail = true}}) {
    const std::vector<double> whole = streamed(*make_audio_filter(one, 3, 8000, options), signal, 100000);
    REQUIRE(whole.size() == 3 * (30000 + options.added_frames()));
    options.live = true;
    const auto live = make_audio_filter(several, 3, 8000, options);
    REQUIRE(live->latency() < 8000);
    REQUIRE(streamed(*live, signal, 50) == whole);
  }
}

TEST_CASE("A kernel is causal, and its tail can be kept") {
  Engine engine;
  const Array<float> signal = array_of<float>({2, 3}, {1, 2, 3, 0, 1, 0});
  const Array<float> kernel = array_of<float>({3}, {0, 1, 10});
  REQUIRE(largest_error(numbers(filter_audio(engine, signal, 1, {.kernel = kernel})), {0, 1, 12, 0, 0, 1}) <
          1e-5);
  REQUIRE(largest_error(numbers(filter_audio(engine, signal, 1, {.kernel = kernel, .tail = true})),
                        {0, 1, 12, 23, 30, 0, 0, 1, 10, 0}) < 1e-5);
}

TEST_CASE("Integers give the bytes of the floats that they stand for") {
  Engine engine;
  for (const std::size_t length : {50, 5000}) {
    const AnyArray whole = converted(noise({2, length}, 1), ElementType::int16, 3000).values;
    const AnyArray scaled = converted(whole, ElementType::float32, 1.0 / 32768).values;
    const Array<float> kernel = noise({30}, 2);
    for (AudioFilterOptions options : {AudioFilterOptions{}, AudioFilterOptions{.kernel = kernel},
                                       AudioFilterOptions{.notches = {0.1}, .kernel = kernel}}) {
      const std::vector<double> want = numbers(filter_audio(engine, scaled, 1, options));
      options.full_scale = 32768;
      REQUIRE(numbers(filter_audio(engine, whole, 1, options)) == want);
    }
  }
}

TEST_CASE("A filter refuses careless calls") {
  Engine engine;
  const auto making = [&](std::size_t channels, double rate, const AudioFilterOptions& options) {
    return failure_of([&] { make_audio_filter(engine, channels, rate, options); });
  };
  REQUIRE(making(0, 8000, {.lowpass = 100}) == ErrorKind::usage);
  REQUIRE(making(1, 0, {.lowpass = 100}) == ErrorKind::usage);
  REQUIRE(making(1, 8000, {.lowpass = NAN}) == ErrorKind::usage);
  REQUIRE(making(1, 8000, {.notches = {50}, .notch_width = 60}) == ErrorKind::usage);
  REQUIRE(making(1, 8000, {.highpass = 4000}) == ErrorKind::input);
  REQUIRE(making(2, 8000, {.kernel = Array<float>({3, 5}, 0)}) == ErrorKind::input);
  REQUIRE(making(2, 8000, {.highpass = 1e-9, .expected_frames = 1ULL << 45}) == ErrorKind::too_large);

  const auto filter = make_audio_filter(engine, 2, 8000, {.lowpass = 100});
  const StreamProcessor::Emit ignore = [](const ArrayView&) {};
  REQUIRE(failure_of([&] { filter->process(Array<float>({2, 50}, 0), ignore); }) == ErrorKind::usage);
  REQUIRE(failure_of([&] { filter->process(Array<float>({5, 2}, NAN), ignore); }) == ErrorKind::input);
  filter->finish(ignore);
  REQUIRE(failure_of([&] { filter->process(Array<float>({5, 2}, 0), ignore); }) == ErrorKind::usage);
}

}  // namespace phasor::testing
