#include "phasor/delay.hpp"

#include "support/testing.hpp"

namespace phasor::testing {
namespace {

/// Feeds [frames, channels] in blocks of random length.
std::vector<double> streamed(StreamProcessor& processor, const Array<double>& input, std::mt19937& random) {
  std::vector<double> out;
  const auto emit = [&](const ArrayView& block) {
    out.insert(out.end(), block.as<double>(), block.as<double>() + block.size());
  };
  for (std::size_t start = 0, count = 0; start < input.shape()[0]; start += count) {
    count = std::min<std::size_t>(random() % 40, input.shape()[0] - start);
    processor.process({input.row(start), ElementType::float64, {count, input.shape()[1]}}, emit);
  }
  processor.finish(emit);
  return out;
}

}  // namespace

TEST_CASE("Delay carries its samples from block to block") {
  Delay<std::int16_t> line({3});
  const std::vector<std::int16_t> first{1, 2, 3, 4, 5, 6, 7, 8, 9, 0};
  std::vector<std::int16_t> out(10);
  line.process(first, out);
  REQUIRE(out == std::vector<std::int16_t>{0, 0, 0, 1, 2, 3, 4, 5, 6, 7});

  Delay<std::int16_t> resumed({3});
  const Array<std::int16_t> state = line.state();
  resumed.restore({state.data(), state.size()});
  resumed.drain(out);
  REQUIRE(out == std::vector<std::int16_t>{8, 9, 0, 0, 0, 0, 0, 0, 0, 0});
  REQUIRE(line.holds_sound());
  line.reset();
  REQUIRE_FALSE(line.holds_sound());
}

TEST_CASE("Any chunks give the delay of the whole") {
  std::mt19937 random(1);
  for (unsigned round = 0; round < 300; ++round) {
    const std::size_t frames = 1 + random() % 120;
    const std::size_t channels = 1 + random() % 3;
    DelayOptions options{{}, round % 2 == 0};
    for (std::size_t i = 0; i < (round % 3 == 0 ? 1 : channels); ++i)
      options.by.push_back(static_cast<double>(random() % 200) - 60);
    const Array<double> input(noise({frames, channels}, round));
    const std::size_t length =
        frames + static_cast<std::size_t>(options.tail ? std::max(0.0, std::ranges::max(options.by)) : 0);
    std::vector<double> want(length * channels);
    for (std::size_t i = 0; i < want.size(); ++i) {
      const long from =
          static_cast<long>(i / channels) - std::lround(options.by[i % channels % options.by.size()]);
      if (from >= 0 && from < static_cast<long>(frames)) want[i] = input.row(from)[i % channels];
    }
    INFO("round " << round);
    const auto line = StreamDelay::create(ElementType::float64, channels, options);
    REQUIRE(streamed(*line, input, random) == want);
    const Delayed whole = delay(transposed(input, {1, 0}), options);
    REQUIRE(numbers(transposed(whole.values, {1, 0})) == want);
    REQUIRE(line->losses().at_start == whole.losses.at_start);
    REQUIRE(line->losses().at_end == whole.losses.at_end);
  }
}

TEST_CASE("An array's state joins its chunks") {
  AnyArray state = Array<std::int16_t>({1, 4}, 0);
  const auto step = [&](std::initializer_list<std::int16_t> chunk) {
    return numbers(delay(array_of({1, chunk.size()}, chunk), {{4}}, &state).values);
  };
  REQUIRE(step({1, 2, 3}) == std::vector<double>{0, 0, 0});
  REQUIRE(step({4, 5, 6, 7, 8, 9}) == std::vector<double>{0, 1, 2, 3, 4, 5});
  REQUIRE(numbers(state) == std::vector<double>{6, 7, 8, 9});
  REQUIRE(failure_of([&] { delay(Array<std::int16_t>({1, 3}, 0), {{2}}, &state); }) == ErrorKind::input);
}

TEST_CASE("A fractional delay is within -100 dB up to 0.45 of the rate") {
  std::mt19937 random(2);
  for (const double by : {0.01, 0.5, 3.37, -2.75, 100.9}) {
    for (const double frequency : {0.0, 0.1, 0.3, 0.44, 0.45}) {
      Array<double> tone({600, 1});
      for (std::size_t i = 0; i < tone.size(); ++i)
        tone[i] = std::cos(tau * frequency * static_cast<double>(i));
      const std::vector<double> got =
          streamed(*StreamDelay::create(ElementType::float64, 1, {{by}}), tone, random);
      REQUIRE(got.size() == tone.size());
      double worst = 0;
      for (int i = 200; i < 500; ++i)
        worst = std::max(worst, std::abs(got[i] - std::cos(tau * frequency * (i - by))));
      INFO(by << " samples at " << frequency);
      REQUIRE(worst < 1e-5);
    }
  }
}

}  // namespace phasor::testing
