#include "phasor/image_align.hpp"
#include "phasor/lag.hpp"
#include "support/scenes.hpp"

namespace phasor::testing {
namespace {

double miss(const ImageLag& lag, Wide shift) { return std::abs(Wide(lag.dx, lag.dy) - shift); }

bool has_doubt(const ImageLag& lag, Code code) {
  return lag.confidence < doubtful_confidence && lag.doubt && lag.doubt->code == code;
}

/// The square view of the scene at the origin, turned and enlarged about its centre and then moved.
Array<float> turned_view(const Scene& scene, std::size_t side, double degrees, double scale, Wide shift) {
  const Wide centre = Wide(1, 1) * static_cast<double>(side - 1) / 2.0;
  const Wide gain = std::polar(scale, degrees * tau / 360);
  return scene.view(side, side, centre - (centre + shift) / gain, 1.0 / gain);
}

TEST_CASE("an image's shift is found through blur, gain and a small overlap") {
  Engine engine;
  const Scene scene(1);
  for (const double blur : {0, 4}) {
    const Array<float> a = scene.view(200, 240, 0, 1, blur);
    for (const Wide shift : {Wide(-3.6, 5.3), Wide(119.5, -99.8), Wide(-180.25, 0)}) {
      const ImageLag lag = find_image_lag(engine, a, scaled(scene.view(200, 240, -shift, 1, blur), 0.7, 9));
      CAPTURE(blur, shift, lag.confidence);
      CHECK(miss(lag, shift) < 0.03);
      CHECK_FALSE(lag.doubt);
    }
  }
}

TEST_CASE("large images are searched small and fitted at full size, alike on any threads") {
  const Scene scene(2);
  const Array<float> a = scene.view(600, 700);
  const Array<float> b = plus(scene.view(640, 560, {41.37, -77.81}), noise({640, 560}, 1, 10));
  Engine one({.threads = 1});
  Engine three({.threads = 3});
  const ImageLag lag = find_image_lag(one, a, b);
  const ImageLag again = find_image_lag(three, a, b);
  CHECK(miss(lag, {-41.37, 77.81}) < 0.02);
  CHECK(std::tie(lag.dy, lag.dx, lag.confidence) == std::tie(again.dy, again.dx, again.confidence));
}

TEST_CASE("a shift in dim light is within a tenth of a pixel") {
  Engine engine;
  const Scene scene(3);
  double squares = 0;
  constexpr int trials = 4;
  for (int trial = 0; trial < trials; ++trial) {
    const ImageLag lag =
        find_image_lag(engine, with_shot_noise(scene.view(256, 256, 0, 1, 1), 5, trial),
                       with_shot_noise(scene.view(256, 256, {4.6, -2.3}, 1, 1), 5, 10 + trial));
    squares += std::norm(miss(lag, {-4.6, 2.3}));
    CHECK_FALSE(lag.doubt);
  }
  CHECK(std::sqrt(squares / trials) < 0.1);
}

TEST_CASE("a small patch is placed in a picture, either way round") {
  Engine engine;
  const Scene scene(4);
  const Array<float> picture = scene.view(150, 180);
  for (const Wide place : {Wide(0, 0), Wide(164, 134), Wide(37, 101), Wide(90, 2)}) {
    const Array<float> patch = scene.view(16, 16, place);
    CHECK(miss(find_image_lag(engine, patch, picture), place) < 0.01);
    CHECK(miss(find_image_lag(engine, picture, patch), -place) < 0.01);
    CHECK(miss(find_image_lag(engine, plus(scene.view(16, 16, place), noise({16, 16}, 5, 8)), picture),
               place) < 0.75);
  }
  CHECK(miss(find_image_lag(engine, scene.view(60, 60, {150, -20}), picture), {150, -20}) < 0.05);
}

TEST_CASE("the size of an image's values does not change its lag") {
  Engine engine;
  const Scene scene(5);
  for (const auto& [gain, offset] : {std::pair(1e-200, 0.0), {1e200, 0.0}, {1.0, 1e12}}) {
    CHECK(miss(find_image_lag(engine, scaled(scene.view(64, 80), gain, offset),
                              scaled(scene.view(64, 80, {2.5, 7}), gain, offset)),
               {-2.5, -7}) < 0.02);
  }
}

TEST_CASE("any angle and scale are measured, and undone") {
  Engine engine;
  const Scene scene(6, 0.2);
  const Array<float> a = scene.view(160, 160);
  for (const auto& [degrees, scale] : {std::pair(-101.0, 0.7), {178.5, 1.4}}) {
    const Array<float> b = plus(turned_view(scene, 160, degrees, scale, {-6, 9}), noise({160, 160}, 2));
    const ImageLag lag = find_image_lag(engine, a, b, {.rotation = true});
    CHECK(std::abs(lag.angle_deg - degrees) < 0.02);
    CHECK(std::abs(lag.scale / scale - 1) < 5e-4);
    CHECK(miss(lag, {-6, 9}) < 0.05);
    CHECK_FALSE(lag.doubt);
    CHECK(rms_difference(align_image(engine, b, lag, 160, 160), a, 45) < 1.2);
  }
}

TEST_CASE("a doubtful match of images names its cause") {
  Engine engine;
  const Scene scene(7);
  const Array<float> a = scene.view(160, 160);
  for (const auto& [degrees, scale] : {std::pair(1.0, 1.0), {0.0, 1.03}, {40.0, 1.0}})
    CHECK(has_doubt(find_image_lag(engine, a, turned_view(scene, 160, degrees, scale, {3, 1})),
                    codes::turned_image));
  CHECK(has_doubt(find_image_lag(engine, a, Scene(8).view(160, 160)), codes::unrelated_images));
  CHECK(has_doubt(find_image_lag(engine, a, Array<float>({160, 160}, 3)), codes::unrelated_images));
  const Array<float> cell = noise({10, 10}, 3);
  const Array<float> tiled = image_of(
      100, 100, [&](double y, double x) { return cell.row(std::lround(y) % 10)[std::lround(x) % 10]; });
  const Array<float> noisy = plus(noise({100, 100}, 4, 0.3F), tiled);
  CHECK(has_doubt(find_image_lag(engine, tiled, noisy), codes::ambiguous_images));
  CHECK_FALSE(find_image_lag(engine, tiled, noisy, 4).doubt);
  const Array<float> grain = noise({64, 64}, 5);
  CHECK(find_image_lag(engine, grain, align_image(engine, grain, {.dx = 20}, 64, 64), 5).doubt);
}

TEST_CASE("the listener hears the doubt that the lag carries") {
  Engine engine;
  std::vector<Message> heard;
  const ImageLagOptions options{.notify = [&](const Message& message) { heard.push_back(message); }};
  const Array<float> a = Scene(7).view(64, 64);
  CHECK_FALSE(find_image_lag(engine, a, a, options).doubt);
  const ImageLag lag = find_image_lag(engine, a, Scene(8).view(64, 64), options);
  REQUIRE(heard.size() == 1);
  CHECK(heard[0] == lag.doubt);
  CHECK(heard[0].severity == Severity::warning);
}

TEST_CASE("a sensor's defects do not hold a lag at 0") {
  Engine engine;
  const Scene scene(11);
  for (const Wide shift : {Wide(0, 0), Wide(0.7, -1.2), Wide(9, 14.5)}) {
    Array<float> a = scene.view(128, 128);
    Array<float> b = scene.view(128, 128, -shift);
    for (std::size_t offset = 300; offset < a.size() - 300; offset += 211) a[offset] = b[offset] = 6e4;
    const ImageLag lag = find_image_lag(engine, a, b);
    CHECK(miss(lag, shift) < 0.05);
    CHECK_FALSE(lag.doubt);
  }
}

TEST_CASE("views with strides are registered like their copies") {
  Engine engine;
  const Array<float> whole = Scene(12).view(80, 100);
  const ArrayView a = slice_of(whole, 1, 20, 100);
  const ArrayView b = slice_of(whole, 1, 0, 80);
  CHECK(miss(find_image_lag(engine, a, b), 20) < 0.01);
  CHECK(miss(ImageRegistration(engine, a).find(b), 20) < 0.01);
}

TEST_CASE("a whole-pixel alignment is an exact copy with zeros outside") {
  Engine engine;
  const auto b = array_of<std::uint16_t>({2, 2, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 65535});
  const AnyArray moved = align_image(engine, b, {.dy = -1.001, .dx = 1}, 3, 3);
  CHECK(moved.type() == ElementType::uint16);
  CHECK(numbers(moved) == std::vector<double>{0, 0, 0, 2, 3, 0, 5, 6, 0, 0, 0, 0, 8, 9, 0, 11, 65535, 0});
  // A fraction must not ring at the border.
  CHECK(numbers(align_image(engine, Array<std::uint8_t>({9, 9}, 200), {.dy = 0.5, .dx = -0.4}, 9, 9)) ==
        std::vector<double>(81, 200));
}

TEST_CASE("a stack's average is of the matching pages that cover each pixel") {
  Engine engine;
  const Scene scene(9, 0.15);
  StackAlignment stack(engine);
  for (int page = 0; page < 4; ++page) {
    const Wide shift(2.3 * page, -3.1 * page);
    CHECK(miss(stack.add(scene.view(96, 128, -shift)).lag, shift) < 0.01);
  }
  const Array<float> stranger = Scene(10).view(96, 128);
  const AlignedPage odd = stack.add(stranger);
  CHECK(has_doubt(odd.lag, codes::unrelated_images));
  CHECK(numbers(odd.pixels) == numbers(stranger));
  CHECK(rms_difference(stack.average(), scene.view(96, 128)) < 0.2);
  CHECK(failure_of([&] { stack.add(scene.view(96, 127)); }) == ErrorKind::input);
}

TEST_CASE("careless registration throws or works") {
  Engine engine;
  const Array<float> image = noise({40, 40}, 1);
  CHECK(failure_of([&] { find_image_lag(engine, {}, image); }) == ErrorKind::input);
  CHECK(failure_of([&] { find_image_lag(engine, image, noise({2, 40, 40}, 1)); }) == ErrorKind::input);
  CHECK(failure_of([&] { find_image_lag(engine, image, Array<float>({40, 40}, NAN)); }) == ErrorKind::input);
  CHECK(failure_of([&] { find_image_lag(engine, image, image, -1); }) == ErrorKind::usage);
  CHECK(failure_of([&] {
          find_image_lag(engine, image, noise({8, 8}, 1), {.rotation = true});
        }) == ErrorKind::input);
  CHECK(failure_of([&] { align_image(engine, image, {.dy = NAN}, 4, 4); }) == ErrorKind::usage);
  CHECK(failure_of([&] { align_image(engine, image, {}, 0, 4); }) == ErrorKind::input);
  CHECK(failure_of([&] { StackAlignment(engine).average(); }) == ErrorKind::usage);
  CHECK(numbers(align_image(engine, image, {.dx = 1e9}, 2, 2)) == std::vector<double>(4, 0));
  for (const Shape& a : {Shape{1, 1}, {1, 70}, {70, 1}, {2, 3}, {33, 33}}) {
    for (const Shape& b : {Shape{1, 1}, {1, 70}, {5, 40}, {33, 33}}) {
      const ImageLag lag = find_image_lag(engine, noise(a, 1), noise(b, 1));
      CHECK(std::isfinite(lag.dy + lag.dx + lag.confidence));
    }
  }
}

}  // namespace
}  // namespace phasor::testing
