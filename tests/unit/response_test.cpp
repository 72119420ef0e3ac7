#include "phasor/response.hpp"

#include "phasor/stream.hpp"
#include "support/streams.hpp"

namespace phasor::testing {
namespace {

/// b[n] = a[n - latency] + pole * b[n - 1].
Array<float> one_pole(const Array<float>& a, std::size_t latency, double pole, std::size_t length) {
  Array<float> b({length});
  double state = 0;
  for (std::size_t i = 0; i < length; ++i) {
    state = pole * state + (i >= latency && i - latency < a.size() ? a[i - latency] : 0);
    b[i] = static_cast<float>(state);
  }
  return b;
}

BlockSource source_in_blocks(const ArrayView& frames, std::size_t size) {
  return [frames, size, done = std::size_t{0}]() mutable {
    const std::size_t count = std::min(size, frames.shape[0] - done);
    if (count == 0) return ArrayView{};
    return ArrayView{entry_of(frames, std::exchange(done, done + count)).data,
                     frames.type,
                     {count, frames.size() / frames.shape[0]}};
  };
}

/// From 0.001 to 0.42 of the rate, by octaves.
Array<float> sweep_of(std::size_t length) {
  const double scale = static_cast<double>(length) / std::log(420);
  const std::vector<double> wave = sampled(length, [&](double i) {
    return std::min(1.0, (static_cast<double>(length) - i) / 200) *
           std::sin(tau * 0.001 * scale * std::expm1(i / scale));
  });
  return Array<float>({wave.data(), ElementType::float64, {length}});
}

Wide transform_at(const Array<float>& taps, double frequency) {
  Wide sum;
  for (std::size_t i = 0; i < taps.size(); ++i)
    sum += std::polar<double>(1, -tau * frequency * static_cast<double>(i)) * double{taps[i]};
  return sum;
}

}  // namespace

TEST_CASE("The response of a one-pole filter is its formula, with the latency taken out") {
  Engine engine;
  const Array<float> a = noise({40000}, 1);
  const Response response = measure_response(engine, a, one_pole(a, 700, 0.5, 40000), 8000, {.frame = 512});
  REQUIRE(response.latency == 700);
  REQUIRE(response.frequencies.count == 257);
  for (std::size_t bin = 4; bin < 256; bin += 9) {
    const double angle = tau * response.frequencies.at(static_cast<double>(bin)) / 8000;
    const Wide want = 1.0 / (1.0 - std::polar(0.5, -angle));
    const double delay = (0.5 * std::cos(angle) - 0.25) / (1.25 - std::cos(angle));
    REQUIRE(std::abs(response.gain_db[bin] - 20 * std::log10(std::abs(want))) < 0.02);
    REQUIRE(std::abs(response.phase_deg[bin] - std::arg(want) * 360 / tau) < 0.2);
    REQUIRE(std::abs(response.group_delay_ms[bin] * 8 - delay) < 0.1);
    REQUIRE(response.coherence[bin] > 0.999);
  }
}

TEST_CASE("A response is the same from arrays, two streams and one, in any blocks") {
  Engine one({.threads = 1});
  Engine several({.threads = 3});
  Array<float> both = noise({2, 30000}, 1);
  for (std::size_t i = 0; i + 300 < 30000; ++i) both.row(1)[i] += both.row(0)[i + 300];
  const ResponseOptions options{.frame = 256};
  const Response whole = measure_response(one, entry_of(both, 0), entry_of(both, 1), 8000, options);
  REQUIRE(whole.latency == -300);
  REQUIRE(std::abs(whole.coherence[50] - 0.5) < 0.1);
  REQUIRE(measure_streamed_response(several, source_in_blocks(entry_of(both, 0), 777),
                                    source_in_blocks(entry_of(both, 1), 9000), 8000, options)
              .gain_db == whole.gain_db);
  REQUIRE(
      measure_streamed_response(several, source_in_blocks(interleaved(both), 1001), 8000, options).gain_db ==
      whole.gain_db);
}

TEST_CASE("A streamed response finds its latency after a long silence") {
  Engine engine;
  Array<float> a = noise({130000}, 1);
  std::fill_n(a.begin(), 100000, 0.0F);
  const Array<float> b = one_pole(a, 900, 0, a.size());
  const Response response = measure_streamed_response(engine, source_in_blocks(a, 4096),
                                                      source_in_blocks(b, 4096), 1000, {.frame = 256});
  REQUIRE(response.latency == 900);
  REQUIRE(std::abs(response.gain_db[30]) < 1e-3);
}

TEST_CASE("A response takes b at another rate") {
  Engine engine;
  const auto chord = [](double time) { return std::sin(tau * 125 * time) + std::sin(tau * 375 * time); };
  const std::vector<double> a = sampled(8000, [&](double i) { return chord(i / 1000); });
  const std::vector<double> b = sampled(11200, [&](double i) { return 0.5 * chord(i / 1400 - 0.001); });
  const Response response =
      measure_streamed_response(engine, source_in_blocks(mono(a), 500), source_in_blocks(mono(b), 33), 1000,
                                {.frame = 256, .latency = 0, .rate_of_b = 1400});
  REQUIRE(std::abs(response.gain_db[96] + 6.0206) < 0.001);
  REQUIRE(std::abs(response.phase_deg[32] + 45) < 0.01);
}

TEST_CASE("The impulse response from noise is exact, although b was cut off while it rang") {
  Engine engine;
  const Array<float> a = noise({20000}, 1);
  const Response response =
      measure_response(engine, a, one_pole(a, 1500, 0.995, 20000), 8000, {.frame = 256, .impulse = true});
  REQUIRE(response.impulse.size() > 1500 + 2000);
  REQUIRE(response.impulse.size() < 1500 + 6000);
  REQUIRE(largest_error(numbers(response.impulse), sampled(response.impulse.size(), [](double i) {
                          return i < 1500 ? 0 : std::pow(0.995, i - 1500);
                        })) < 1e-3);
}

TEST_CASE("The impulse response from a sweep is right in its band, and ends in the noise") {
  Engine engine;
  const Array<float> sweep = sweep_of(12000);
  for (const std::size_t repeats : {1, 3}) {
    for (const std::size_t latency : {0, 800}) {
      Array<float> a({16000 * repeats}, 0);
      for (std::size_t i = 0; i < repeats; ++i) std::ranges::copy(sweep, &a[16000 * i]);
      Array<float> b = one_pole(a, latency, -0.3, a.size());
      const Array<float> hiss = noise(b.shape(), 2, 1e-3F);
      for (std::size_t i = 0; i < b.size(); ++i) b[i] += hiss[i];
      INFO(repeats << " sweeps, " << latency << " late");
      const Response response = measure_response(
          engine, a, b, 8000,
          {.frame = 1024, .impulse = true, .warn = [](const Message& message) { FAIL(message); }});
      REQUIRE(response.impulse.size() > latency + 1024);
      REQUIRE(response.impulse.size() < latency + 6000);
      for (const double frequency : {0.01, 0.1, 0.2, 0.35}) {
        const Wide want = std::polar(1.0, -tau * frequency * static_cast<double>(latency)) /
                          (1.0 + std::polar(0.3, -tau * frequency));
        REQUIRE(std::abs(transform_at(response.impulse, frequency) - want) < 0.01);
      }
    }
  }
}

TEST_CASE("A response refuses careless calls") {
  Engine engine;
  const Array<float> sound = noise({500}, 1);
  const auto measuring = [&](const ArrayView& a, const ArrayView& b, double rate,
                             const ResponseOptions& options) {
    return failure_of([&] { measure_response(engine, a, b, rate, options); });
  };
  REQUIRE(measuring({}, sound, 1, {}) == ErrorKind::input);
  REQUIRE(measuring(Array<float>({500}, 0), sound, 1, {.impulse = true}) == ErrorKind::input);
  REQUIRE(measuring(sound, Array<float>({500}, NAN), 1, {}) == ErrorKind::input);
  REQUIRE(measuring(sound, sound, 1, {.latency = 500}) == ErrorKind::input);
  REQUIRE(measuring(sound, noise({2, 250}, 1), 1, {}) == ErrorKind::usage);
  REQUIRE(measuring(sound, sound, 0, {}) == ErrorKind::usage);
  REQUIRE(measuring(sound, sound, 1, {.frame = 0}) == ErrorKind::usage);
}

}  // namespace phasor::testing
