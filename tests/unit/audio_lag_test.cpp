#include "phasor/lag.hpp"
#include "support/streams.hpp"

namespace phasor::testing {
namespace {

/// A sound that is known at every instant: short bursts at random times and pitches.
class Bursts {
 public:
  explicit Bursts(std::size_t length, unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> unit;
    for (std::size_t i = 0; i < length / spacing; ++i)
      bursts_.push_back(
          {(static_cast<double>(i) + unit(random)) * spacing, 0.25 * unit(random), unit(random) - 0.5});
  }

  double operator()(double time) const {
    const auto nearest = static_cast<std::ptrdiff_t>(std::floor(time / spacing));
    double sum = 0;
    for (auto i = std::max<std::ptrdiff_t>(0, nearest - 1); i <= nearest + 1 && i < std::ssize(bursts_);
         ++i) {
      const double age = time - bursts_[i].time;
      sum += bursts_[i].size * std::exp(-age * age / 50) * std::cos(tau * bursts_[i].pitch * age);
    }
    return sum;
  }

 private:
  static constexpr std::size_t spacing = 32;
  struct Burst {
    double time;
    double pitch;
    double size;
  };
  std::vector<Burst> bursts_;
};

ArrayView as_signal(const std::vector<double>& samples) {
  return {samples.data(), ElementType::float64, {samples.size()}};
}

ArrayView stretch_of(const Array<float>& samples, std::size_t first, std::size_t count) {
  return {&samples[first], ElementType::float32, {count}};
}

}  // namespace

TEST_CASE("A lag is found to a fiftieth of a sample, with its polarity") {
  Engine engine;
  const Bursts sound(9000, 1);
  const std::vector<double> a = sampled(8000, sound);
  for (const double lag : {0.0, 0.37, -123.5, 2500.81}) {
    const std::vector<double> b = sampled(7000, [&](double i) { return 3 - 0.5 * sound(i - lag); });
    const AudioLag found = find_audio_lag(engine, as_signal(a), as_signal(b));
    REQUIRE(std::abs(found.samples - lag) < 0.02);
    REQUIRE(found.polarity == -1);
    REQUIRE(found.confidence > doubtful_confidence);
  }
}

TEST_CASE("Folding a long recording neither moves its lag nor hides a rival") {
  Engine engine;
  constexpr std::size_t length = 300000;
  const Array<float> sound = noise({2 * length}, 1);
  const ArrayView a = stretch_of(sound, length / 2, length);
  // The last two lie a whole fold from small lags.
  for (const std::ptrdiff_t lag : {-9, 131072 + 5, -128000}) {
    const AudioLag found = find_audio_lag(engine, a, stretch_of(sound, length / 2 - lag, length));
    REQUIRE(std::abs(found.samples - static_cast<double>(lag)) < 0.02);
    REQUIRE(found.confidence > 0.9);
  }
  Array<float> echoed({length});
  for (std::size_t i = 0; i < length; ++i)
    echoed[i] = sound[length / 2 + i - 40] + 1.7F * sound[length / 2 + i - 40 - 131072];
  REQUIRE(find_audio_lag(engine, a, echoed).confidence < doubtful_confidence);
}

TEST_CASE("A faint match in a long recording is still found") {
  Engine engine;
  const Array<float> a = noise({300000}, 1);
  Array<float> b = noise({300000}, 2);
  for (std::size_t i = 77000; i < b.size(); ++i) b[i] += 0.04F * a[i - 77000];
  const AudioLag found = find_audio_lag(engine, a, b);
  REQUIRE(std::abs(found.samples - 77000) < 0.5);
  REQUIRE(found.confidence > 0.5);
}

TEST_CASE("Drift and another rate are measured, and alignment undoes them") {
  Engine engine;
  const Bursts sound(30000, 2);
  const std::vector<double> a = sampled(24000, sound);
  for (const auto& [ppm, ratio] : {std::pair(0.0, 1.0), {-1900, 1}, {250, 147.0 / 160}, {80, 2}}) {
    constexpr double lag = 321.4;
    const std::vector<double> b = sampled(
        static_cast<std::size_t>(25000 * ratio),
        [&, ppm = ppm, ratio = ratio](double i) { return -sound((i / ratio - lag) / (1 + ppm / 1e6)); });
    INFO(ppm << " ppm at a ratio of " << ratio);
    const AudioLag found =
        measure_audio_lag(engine, as_signal(a), as_signal(b), {.rate_ratio = ratio, .drift = true});
    REQUIRE(std::abs(found.samples - lag) < 0.02);
    REQUIRE(std::abs(found.drift_ppm - ppm) < 1);
    REQUIRE(largest_error(numbers(align_audio(engine, as_signal(b), found, a.size(), ratio)), a) < 0.01);
    REQUIRE(largest_error(numbers(align_audio(engine, as_signal(b), {lag, -1, 1, ppm}, a.size(), ratio)), a) <
            1e-5);
  }
}

TEST_CASE("A lag and its drift have the same bits at any thread count") {
  const Bursts sound(20000, 3);
  const std::vector<double> a = sampled(20000, sound);
  const std::vector<double> b = sampled(20000, [&](double i) { return sound(i * 1.0003 + 50); });
  const auto measure = [&](unsigned threads) {
    Engine engine({.threads = threads});
    const AudioLag lag = measure_audio_lag(engine, as_signal(a), as_signal(b), {.drift = true});
    return std::vector{lag.samples, lag.drift_ppm, lag.confidence};
  };
  REQUIRE(measure(1) == measure(4));
}

TEST_CASE("What cannot be measured gets a warning") {
  Engine engine;
  std::vector<std::string> heard;
  const AudioLagOptions options{.drift = true,
                                .notify = [&](const Message& message) { heard.push_back(message); }};
  REQUIRE(measure_audio_lag(engine, noise({9000}, 1), noise({9000}, 2), options).confidence <
          doubtful_confidence);
  const Array<float> clip = noise({400}, 1);
  REQUIRE(measure_audio_lag(engine, clip, clip, options).drift_ppm == 0);
  REQUIRE(heard.size() == 2);
  REQUIRE(heard[0].starts_with("the match is doubtful"));
  REQUIRE(heard[1].starts_with("the drift is taken as 0"));
}

TEST_CASE("Alignment by a whole lag copies, and puts zeros where b has nothing") {
  Engine engine;
  const Array<float> b = array_of<float>({2, 3}, {1, 2, 3, 4, 5, 6});
  REQUIRE(numbers(align_audio(engine, b, {1.0004, -1}, 4)) ==
          std::vector<double>{-2, -3, 0, 0, -5, -6, 0, 0});
  const std::vector<double> early = numbers(align_audio(engine, entry_of(b, 0), {-2.3}, 8));
  REQUIRE(early[0] + early[1] + early[5] + early[6] + early[7] == 0);
  REQUIRE(early[3] > 1);
}

TEST_CASE("A lag refuses careless calls") {
  Engine engine;
  const Array<float> sound = noise({100}, 1);
  REQUIRE(failure_of([&] { find_audio_lag(engine, {}, sound); }) == ErrorKind::input);
  REQUIRE(failure_of([&] { find_audio_lag(engine, sound, Array<float>({9}, NAN)); }) == ErrorKind::input);
  REQUIRE(failure_of([&] { find_audio_lag(engine, sound, sound, -1); }) == ErrorKind::usage);
  REQUIRE(failure_of([&] { find_audio_lag(engine, sound, noise({2, 2, 25}, 1)); }) == ErrorKind::usage);
  REQUIRE(failure_of([&] { measure_audio_lag(engine, sound, sound, {.rate_ratio = 0}); }) ==
          ErrorKind::usage);
  REQUIRE(failure_of([&] { align_audio(engine, sound, {NAN}, 100); }) == ErrorKind::usage);
}

}  // namespace phasor::testing
