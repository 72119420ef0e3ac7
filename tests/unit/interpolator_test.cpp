#include "dsp/interpolator.hpp"

#include "support/streams.hpp"

namespace phasor::testing {

TEST_CASE("Resampling keeps a tone within -100 dB at any ratio") {
  for (const double step : {0.25, 147.0 / 160, 1.0001, 160.0 / 147, 6.0}) {
    const Resampler<double> resampler(sound_kernel, step);
    for (const double share : {0.02, 0.3, 0.45}) {
      const double frequency = share / (step > 1.01 ? step : 1);
      const std::vector<double> line = sampled(3000, [&](double i) { return std::cos(tau * frequency * i); });
      std::vector<double> got(300);
      resampler.run(line, 400.3, got, Border::silence);
      INFO("step " << step << " at " << share);
      REQUIRE(largest_error(got, sampled(300, [&](double i) {
                              return std::cos(tau * frequency * (400.3 + i * step));
                            })) < 1e-5);
    }
  }
}

TEST_CASE("Resampling to a lower rate keeps aliases out") {
  const std::vector<double> line = sampled(3000, [](double i) { return std::cos(tau * 0.19 * i); });
  std::vector<double> got(300);
  Resampler<double>(sound_kernel, 3).run(line, 500.5, got, Border::silence);
  REQUIRE(largest_error(got, std::vector<double>(300)) < 1e-5);
}

TEST_CASE("A shift and a resampling agree, at the borders too") {
  const Resampler<double> resampler(picture_kernel, 1);
  for (const std::size_t length : {1, 3, 50}) {
    const std::vector<double> line = numbers(noise({length}, 1));
    for (const double by : {0.0, 0.5, -0.5, 2.0, 3.3, -7.8, 1e9 + 0.5, -1e9}) {
      for (const Border border : {Border::silence, Border::mirror}) {
        std::vector<double> shifted(60, 1);
        std::vector<double> resampled(60, 2);
        Shifter<double>(picture_kernel, by).run(line, shifted, border);
        resampler.run(line, -by, resampled, border);
        INFO(length << " samples by " << by);
        REQUIRE(largest_error(shifted, resampled) < 1e-5);
      }
    }
  }
}

}  // namespace phasor::testing
