#include "core/halving_history.hpp"
#include "dsp/stream_buffer.hpp"
#include "phasor/bands.hpp"
#include "phasor/distortion.hpp"
#include "phasor/envelope.hpp"
#include "phasor/filter.hpp"
#include "phasor/lag.hpp"
#include "phasor/response.hpp"
#include "phasor/signal_stats.hpp"
#include "phasor/spectrogram.hpp"
#include "support/allocations.hpp"
#include "support/signals.hpp"
#include "support/streams.hpp"

namespace phasor::testing {
namespace {

/// The job fits in what was stated for it, and does not fit in half of that.
void check_stated_need(double stated, std::size_t frame, const std::function<void()>& job) {
  // The limit does not see small buffers, nor the tables and windows of a frame.
  const auto unseen = static_cast<double>((3 << 20) + 64 * frame);
  CAPTURE(stated);
  CHECK(fits_in(stated, job));
  if (stated / 2 > unseen) CHECK(!fits_in(stated / 2 - unseen, job));
}

TEST_CASE("The memory stated for a signal's operation is enough, and not twice too much") {
  const std::size_t frames = GENERATE(30011, 700000);
  const std::size_t frame = GENERATE(4096, 262144);
  CAPTURE(frames, frame);
  const SignalFormat format{.channels = 2, .rate = 48000, .fits_single = true};
  Hiss hiss(0.01);
  const auto signal = signal_of<float>(frames, 2, format.rate,
                                       [&](double at, std::size_t) { return sine_at(at, 997) + hiss(); });

  const auto blocks = [&, at = std::size_t{0}]() mutable {
    const std::size_t first = std::exchange(at, std::min(frames, at + 16384));
    return ArrayView{signal.row(first), ElementType::float32, {at - first, 2}};
  };
  const auto check = [&](const char* name, const auto& options, const auto& job) {
    CAPTURE(name);
    check_stated_need(bytes_needed(Engine(), options, format, frames), frame, [&] {
      Engine engine;
      job(engine, options);
    });
  };
  const auto feed = [&](auto&& meter) {
    auto next = blocks;
    for (ArrayView block; (block = next()).size() > 0;) meter.add(block);
    meter.finish();
  };
  const auto stream = [&](const auto& processor) {
    auto next = blocks;
    for (ArrayView block; (block = next()).size() > 0;) processor->process(block, [](const ArrayView&) {});
    processor->finish([](const ArrayView&) {});
  };
  const Notify listening = [](const Message&) {};
  const double narrow_hz = 4e5 / static_cast<double>(frame);

  check("Welch", WelchOptions{.frame = frame, .notify = listening},
        [&](Engine& engine, const auto& options) { feed(WelchAverage(engine, format, options)); });
  check("distortion", DistortionOptions{.frame = frame, .notify = listening},
        [&](Engine& engine, const auto& options) { feed(DistortionMeter(engine, format, options)); });
  check("stats", StatsOptions{},
        [&](Engine& engine, const auto& options) { feed(StatsMeter(engine, format, options)); });
  check("spectrogram", SpectrogramOptions{.framing = {frame, frame / 4}},
        [&](Engine& engine, const auto& options) { stream(make_spectrogram(engine, format, options)); });
  check("envelope", EnvelopeOptions{1000, 1000 + 20 * narrow_hz},
        [&](Engine& engine, const auto& options) { stream(make_envelope(engine, format, options)); });
  check("filter", AudioFilterOptions{.highpass = 3 * narrow_hz}, [&](Engine& engine, const auto& options) {
    stream(make_audio_filter(engine, 2, format.rate, options));
  });
  for (const bool impulse : {false, true}) {
    check("response", ResponseOptions{.frame = frame, .latency = 0, .impulse = impulse, .notify = listening},
          [&](Engine& engine, const auto& options) {
            measure_streamed_response(engine, blocks, format.rate, options);
          });
  }
  const std::vector<Band> bands = standard_bands(1, format.rate);
  check_stated_need(bytes_needed(Engine(), BandOptions{.frame = frame}, bands, format, frames), frame, [&] {
    Engine engine;
    feed(BandMeter(engine, format, bands, {.frame = frame}));
  });
}

TEST_CASE("A lag fits in its stated memory, and says if a faint match wanted more") {
  constexpr std::size_t length = 600000;
  Hiss hiss(0.1);
  const auto noise = signal_of<float>(3 * length, 1, 1, [&](double, std::size_t) { return hiss(); });
  const auto part = [&](std::size_t first) {
    return ArrayView{&noise[first], ElementType::float32, {length}};
  };
  std::vector<Code> heard;
  const AudioLagOptions options{.drift = GENERATE(false, true),
                                .notify = [&](const Message& message) { heard.push_back(message.code); }};
  const double stated = bytes_needed(Engine(), options, {length}, {length});
  // A dropout near the end calls for the search of a part, which takes the most.
  Array<float> broken(part(0));
  std::copy_n(&noise[length], length / 8, &broken[length - length / 8]);
  check_stated_need(stated, 65536, [&] {
    Engine engine;
    const AudioLag lag = measure_audio_lag(engine, part(50), broken, options);
    CHECK(is_near(lag.samples, 50, 0.01));
  });
  if (options.drift) return;
  Engine engine;
  CHECK(fits_in(stated, [&] { measure_audio_lag(engine, part(0), part(2 * length), options); }));
  CHECK(heard == std::vector{codes::over_memory_limit, codes::doubtful_audio_lag});
}

TEST_CASE("A stream buffer holds the latest frames, however they come and go") {
  std::mt19937 random(3);
  const std::vector<double> stream = sampled(20000, [](double at) { return at; });
  StreamBuffer buffer(ElementType::float32, 2);
  for (std::size_t count = 0; buffer.end() < 9000;) {
    count = random() % 300;
    buffer.append({stream.data(), ElementType::float64, {10000, 2}}, buffer.end(), count);
    if (buffer.end() > 5000) buffer.widen(ElementType::float64);
    const auto first = stream.begin() + static_cast<std::ptrdiff_t>(2 * (buffer.end() - buffer.size()));
    REQUIRE(std::ranges::equal(Array<double>(buffer.held()), std::span(first, 2 * buffer.size())));
    buffer.drop_before(buffer.start() + random() % 300);
  }
}

TEST_CASE("A halving history loses no step, and keeps its rows few") {
  struct Sum {
    std::uint64_t value = 0;
    void merge(const Sum& later) { value += later.value; }
  };
  HalvingHistory<Sum> history(1, 8);
  for (std::uint64_t step = 0; step < 100; ++step)
    history.add(1, [&](std::span<Sum> row) { row[0].merge({step}); });
  REQUIRE(history.steps_per_row() == 16);
  REQUIRE(history.rows() == 7);
  CHECK(history.row(1)[0].value == (16 + 31) * 16 / 2);
  CHECK(history.row(6)[0].value == 96 + 97 + 98 + 99);
}

}  // namespace
}  // namespace phasor::testing
