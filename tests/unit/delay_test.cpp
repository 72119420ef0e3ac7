#include "phasor/delay.hpp"

#include <numeric>

#include "support/allocations.hpp"
#include "support/streams.hpp"

namespace phasor::testing {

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
    REQUIRE(streamed(*line, input, 40, round) == want);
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
  for (const double by : {0.01, 0.5, 3.37, -2.75, 100.9}) {
    for (const double frequency : {0.0, 0.1, 0.3, 0.44, 0.45}) {
      Array<double> tone({600, 1});
      for (std::size_t i = 0; i < tone.size(); ++i)
        tone[i] = std::cos(tau * frequency * static_cast<double>(i));
      const std::vector<double> got =
          streamed(*StreamDelay::create(ElementType::float64, 1, {{by}}), tone, 40);
      REQUIRE(got.size() == tone.size());
      double worst = 0;
      for (int i = 200; i < 500; ++i)
        worst = std::max(worst, std::abs(got[i] - std::cos(tau * frequency * (i - by))));
      INFO(by << " samples at " << frequency);
      REQUIRE(worst < 1e-5);
    }
  }
}

TEST_CASE("Delay works in place, across passes and with a delay for each channel") {
  const std::vector<std::size_t> delays{0, 2500, 7};
  Delay<std::int32_t> line(delays);
  std::mt19937 random(3);
  std::size_t wrong = 0;
  for (std::size_t done = 0; done < 30000;) {
    std::vector<std::int32_t> block(3 * (random() % 3000));
    std::iota(block.begin(), block.end(), 1 + done);
    line.process(block, block);
    for (const std::int32_t got : block) {
      const auto want = static_cast<std::int32_t>(done + 1) - static_cast<std::int32_t>(3 * delays[done % 3]);
      ++done;
      wrong += got == std::max(want, 0) ? 0 : 1;
    }
  }
  REQUIRE(wrong == 0);
  std::vector<std::int32_t> block(9);
  REQUIRE(failure_of([&] { line.process({block.data(), 6}, {block.data() + 3, 6}); }) == ErrorKind::usage);
}

TEST_CASE("A stream's latency is its largest advance") {
  const auto latency = [](std::vector<double> by) {
    return StreamDelay::create(ElementType::float64, 2, {std::move(by)})->latency();
  };
  REQUIRE(latency({0, 480}) == 0);
  REQUIRE(latency({5, -30}) == 30);
  REQUIRE(latency({0.5, 0}) == 39);
  REQUIRE(latency({39.5}) == 0);
}

TEST_CASE("A delay far longer than its input costs no more than the input") {
  const Array<double> input({3, 2}, 1);
  for (const double by : {1e15, -1e15, 1e12 + 0.5}) {
    const Delayed whole = delay(input, {{by}});
    REQUIRE(numbers(whole.values) == std::vector<double>(6));
    REQUIRE((by > 0 ? whole.losses.at_end : whole.losses.at_start));
    const auto line = StreamDelay::create(ElementType::float64, 2, {.by = {0, by}, .most_frames = 3});
    REQUIRE(streamed(*line, input, 2) == std::vector<double>{1, 0, 1, 0, 1, 0});
  }
}

TEST_CASE("A fraction moves an array as it does a stream") {
  const Array<double> input(noise({300, 2}, 1));
  const DelayOptions options{.by = {7.25, -3.6}, .tail = true, .axis = 0};
  REQUIRE(largest_error(numbers(delay(input, options).values),
                        streamed(*StreamDelay::create(ElementType::float64, 2, options), input, 40)) < 1e-12);
}

TEST_CASE("A picture does not ring at its borders, or far from an edge") {
  Array<float> picture({2, 40, 3}, 1000);
  std::fill(picture.row(20), picture.row(40), 200.0F);
  for (const double by : {0.5, 2.3, -1.7}) {
    const Array<double> moved =
        delay(picture, {.by = {by}, .axis = 0, .is_picture = true, .has_colour_axis = true})
            .values.take<double>();
    for (int y = 0; y < 40; ++y) {
      const double from = y - by;
      const double want = from < -0.5 || from > 39.5 ? 0 : from < 19.5 ? 1000 : 200;
      if (std::abs(from - 19.5) > 4) REQUIRE(std::abs(moved.row(y)[1] - want) < 1e-9);
    }
  }
}

TEST_CASE("Any axis moves, and carries its own state") {
  const Array<std::int16_t> input = array_of<std::int16_t>({3, 2}, {1, 2, 3, 4, 5, 6});
  const DelayOptions options{.by = {1, 2}, .axis = 0};
  AnyArray state = Array<std::int16_t>(delay_state_shape(input.shape(), options), 9);
  REQUIRE(numbers(delay(input, options, &state).values) == std::vector<double>{9, 9, 1, 9, 3, 2});
  REQUIRE(numbers(state) == std::vector<double>{3, 5, 4, 6});
  REQUIRE(failure_of([&] { delay(input, {.axis = 2}); }) == ErrorKind::input);
  REQUIRE(failure_of([&] { delay(input, {.by = {}}); }) == ErrorKind::input);
}

TEST_CASE("A time is rounded to samples, with a note unless it was whole") {
  int notes = 0;
  const Notify count = [&](const Message&) { ++notes; };
  REQUIRE(delay_in_samples(0.0025, 48000, true, count) == 120);
  REQUIRE(delay_in_samples(0.25, 10, true, count) == 2.5);
  REQUIRE(notes == 0);
  REQUIRE(delay_in_samples(0.001, 44100, false, count) == 44);
  REQUIRE(notes == 1);
  REQUIRE(failure_of([] { delay_in_samples(1, 0, false); }) == ErrorKind::input);
}

TEST_CASE("A delay takes a row for each channel, in place and without allocating") {
  const std::vector<std::size_t> delays{0, 3, 1500};
  Delay<float> line(delays);
  std::size_t done = 0;
  for (const std::size_t frames : {1, 2, 700, 0, 2500}) {
    Array<float> block({3, frames});
    for (std::size_t i = 0; i < block.size(); ++i) block[i] = static_cast<float>(1 + done + i % frames);
    REQUIRE(allocations_in([&] { line.process_rows(block, block); }) == 0);
    Array<float> want(block.shape());
    for (std::size_t i = 0; i < want.size(); ++i)
      want[i] =
          std::max(0.0F, static_cast<float>(1 + done + i % frames) - static_cast<float>(delays[i / frames]));
    REQUIRE(std::ranges::equal(block, want));
    done += frames;
  }
}

}  // namespace phasor::testing
