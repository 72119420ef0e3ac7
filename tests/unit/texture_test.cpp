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

TEST_CASE("sharpness follows focus, not noise or exposure") {
  Engine engine;
  const Scene scene(1);
  const auto sharpness = [&](const ArrayView& image) {
    return summarize_texture(engine, image).sharpness - 1;
  };
  double previous = HUGE_VAL;
  for (const double blur : {0.5, 2.0, 8.0}) {
    const Array<float> clean = scene.view(256, 256, 0, 1, blur);
    Array<float> dim = with_shot_noise(scene.view(256, 256, 0, 1, blur), 100, 2);
    dim.row(100)[blur < 1 ? 50 : 150] += 3000;
    CHECK(std::abs(sharpness(dim) / sharpness(clean) - 1) < 0.1);
    CHECK(std::abs(sharpness(scaled(clean, 1e-3)) / sharpness(clean) - 1) < 1e-4);
    CHECK(sharpness(dim) < previous);
    previous = sharpness(dim);
  }
  CHECK(summarize_texture(engine, Array<float>({20, 20}, 7)).sharpness == 0);
}

TEST_CASE("an orientation that a border sways draws a warning") {
  Engine engine;
  std::vector<Message> heard;
  const Notify notify = [&](const Message& message) { heard.push_back(message); };
  summarize_texture(engine, image_of(100, 100, [](double y, double x) { return fibres(y, x, 40); }), notify);
  CHECK(heard.empty());
  summarize_texture(
      engine, image_of(100, 100, [](double y, double x) { return y < 90 ? fibres(y, x, 40) : 30; }), notify);
  REQUIRE(heard.size() == 1);
  CHECK(heard[0].code == codes::swayed_orientation);
  CHECK(heard[0].ends_with("40 degrees"));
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
