#include <numeric>

#include "phasor/magphase.hpp"
#include "support/scenes.hpp"

namespace phasor::testing {
namespace {

/// Fibres that run at `degrees`, anticlockwise on screen.
double fibres(double y, double x, double degrees) {
  return std::cos(tau * 0.1 * (y * std::cos(degrees * tau / 360) + x * std::sin(degrees * tau / 360)));
}

TEST_CASE("a texture map gives each tile's own direction") {
  Engine engine;
  const Array<float> image =
      image_of(70, 150, [](double y, double x) { return fibres(y, x, x < 64 ? 25 : 140); });
  for (const double gain : {1.0, 1e-30, 1e200}) {
    const TextureMap map = map_texture(engine, scaled(image, gain), 32);
    CHECK(map.rows == std::vector{15.5, 50.5});
    CHECK(map.columns == std::vector{15.5, 47.5, 79.5, 111.5, 138.5});
    for (std::size_t i = 0; i < map.tiles.size(); ++i) {
      CHECK(std::abs(map.tiles[i].orientation_deg - (i % 5 < 2 ? 25 : 140)) < 3);
      CHECK(map.tiles[i].coherence > 0.8);
    }
  }
  CHECK(failure_of([&] { map_texture(engine, image, 0); }) == ErrorKind::usage);
  CHECK(failure_of([&] { summarize_texture(engine, {}); }) == ErrorKind::input);
}

TEST_CASE("sharpness follows focus, not noise") {
  Engine engine;
  const Scene scene(1);
  const auto sharpness = [&](const Array<float>& image) {
    return summarize_texture(engine, image).sharpness;
  };
  double previous = HUGE_VAL;
  for (const double blur : {0.5, 2.0, 8.0}) {
    const double dim = sharpness(with_shot_noise(scene.view(256, 256, 0, 1, blur), 30, 2));
    CHECK(std::abs(dim / sharpness(scene.view(256, 256, 0, 1, blur)) - 1) < 0.1);
    CHECK(dim < previous);
    previous = dim;
  }
  CHECK(sharpness(noise({128, 128}, 3)) == 1);
  // A wave's gradient passes a Gaussian as the wave does.
  const double ratio = std::exp(std::norm(tau * 0.1) * (9 - 1) / 2);
  CHECK(std::abs(sharpness(image_of(40, 401, [](double y, double x) { return fibres(y, x, 90); })) / ratio -
                 1) < 0.01);
}

TEST_CASE("counts of noise have no favoured phase, and a drawn edge keeps its own") {
  Engine engine;
  const Array<float> counts = with_shot_noise(Array<float>({256, 256}, 100), 3, 1);
  const Array<float> others = with_shot_noise(Array<float>({256, 256}, 100), 3, 2);
  const auto check_flat = [](const Polar& polar, double turn) {
    const std::vector<double> weights = phase_histogram(polar, 24, turn);
    const std::vector<double> magnitudes = numbers(polar.magnitude);
    const double mean = std::accumulate(magnitudes.begin(), magnitudes.end(), 0.0) / 24;
    CHECK(std::abs(std::accumulate(weights.begin(), weights.end(), 0.0) / 24 / mean - 1) < 1e-9);
    CHECK(std::ranges::max(weights) < 1.25 * mean);
    CHECK(std::ranges::min(weights) > 0.75 * mean);
  };
  check_flat(gradient_magphase(engine, counts), 360);
  check_flat(
      gradient_magphase(engine, scaled(counts, 1.0 / 255), Gradient::sobel3, {.range = PhaseRange::half}),
      180);
  check_flat(magphase(engine, scaled(counts, 1, -3), scaled(others, 1, -3),
                      {.range = PhaseRange::centered, .radians = true}),
             tau);

  const Polar edge =
      gradient_magphase(engine, image_of(20, 20, [](double y, double) { return y < 10 ? 0 : 1; }));
  CHECK(phase_histogram(edge, 4, 360) == std::vector<double>{0, 160, 0, 0});
}

}  // namespace
}  // namespace phasor::testing
