#include "dsp/convolver.hpp"

#include "core/numeric.hpp"
#include "support/streams.hpp"

namespace phasor::testing {

TEST_CASE("The convolver equals the plain sum, and its bytes depend on neither threads nor blocks") {
  Engine one({.threads = 1});
  Engine several({.threads = 3});
  std::mt19937 random(1);
  for (unsigned round = 0; round < 40; ++round) {
    const std::size_t channels = 1 + round % 3;
    const std::size_t kernels = round % 2 == 0 ? 1 : channels;
    const std::size_t taps = 1 + random() % (round % 4 == 0 ? 1200 : 130);
    const std::size_t frames = 1 + random() % 1500;
    ConvolverOptions options{random() % taps, random() % taps, std::size_t{64} << round % 5};
    const Array<float> kernel = noise({kernels, taps}, round, 0.1F);
    const Array<float> input = noise({frames, channels}, round + 100);

    const std::size_t length = std::max(frames + options.tail, options.skip) - options.skip;
    std::vector<double> want(length * channels);
    for (std::size_t i = 0; i < want.size(); ++i) {
      const std::size_t now = i / channels + options.skip;
      for (std::size_t tap = now < frames ? 0 : now - frames + 1; tap < taps && tap <= now; ++tap)
        want[i] += double{kernel.row(i % kernels)[tap]} * input.row(now - tap)[i % channels];
    }
    INFO("round " << round);
    Convolver gathering(one, channels, kernel, options);
    const std::vector<double> got = streamed(gathering, input, 5000);
    REQUIRE(largest_error(got, want) < 1e-5);
    options.live = true;
    Convolver live(several, channels, kernel, options);
    REQUIRE(streamed(live, input, 300, round) == got);
  }
}

TEST_CASE("A convolution has tasks for every thread") {
  Engine engine({.threads = 16});
  for (const std::size_t channels : {1, 2, 8}) {
    for (const std::size_t taps : {400, 48000}) {
      const ConvolverLayout layout(engine, channels, taps, {});
      REQUIRE(divide_up(layout.batch * layout.pairs(), layout.grain) >= 64);
    }
  }
}

}  // namespace phasor::testing
