#include "conformance/oracle.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor::testing {
namespace {

struct Case {
  Array<float> input;
  Array<Wide> bins;
};

const std::vector<Case>& many_sizes() {
  static const std::vector<Case> cases = [] {
    std::vector<Shape> shapes{{1, 64, 64},  {1, 128, 256}, {1, 105, 77}, {1, 251, 127}, {1, 2, 1024},
                              {1, 600, 70}, {1, 343, 10},  {70, 8, 8},   {3, 17, 30},   {13, 33, 35}};
    for (std::size_t n = 1; n <= 100; ++n)
      shapes.insert(shapes.end(), {{1, 1, n}, {1, n, 1}, {2, n, 101 - n}});
    std::vector<Case> made;
    for (const Shape& shape : shapes) {
      Array<float> input = noise(shape, made.size());
      Array<Wide> bins = naive_rfft2d(input, shape[1], shape[2]);
      made.push_back({std::move(input), std::move(bins)});
    }
    return made;
  }();
  return cases;
}

void matches_the_definition(Engine& engine) {
  for (const auto& [input, bins] : many_sizes()) {
    INFO(format_shape(input.shape()));
    const Array<Complex> got = rfft2d(engine, input);
    REQUIRE(got.shape() == bins.shape());
    REQUIRE(relative_error(got, bins) < 1e-6);
    REQUIRE(relative_error(irfft2d(engine, Array<Complex>(ArrayView(bins)), {.width = input.shape()[2]}),
                           input) < 1e-6);
  }
}

void crops_and_pads(Engine& engine) {
  const Array<float> input = noise({2, 11, 14}, 1);
  for (const std::size_t height : {1, 6, 11, 16}) {
    for (const std::size_t width : {1, 9, 14, 23, 32}) {
      INFO(height << "x" << width);
      REQUIRE(relative_error(rfft2d(engine, input, {height, width}), naive_rfft2d(input, height, width)) <
              1e-6);
    }
  }
}

/// A few impulses have a spectrum in closed form, at any length.
void transforms_long_axes(Engine& engine) {
  for (const Shape& shape :
       std::vector<Shape>{{1, 65536}, {2, 65537}, {1, 50625}, {3, 40022}, {20000, 3}, {16411, 2}}) {
    INFO(format_shape(shape));
    Array<float> input(shape, 0);
    Array<Wide> want({shape[0], shape[1] / 2 + 1}, 0);
    for (const std::size_t at : {std::size_t{1}, input.size() / 3, input.size() - 2}) {
      input[at] = 1;
      for (std::size_t i = 0; i < want.size(); ++i) {
        const double down = static_cast<double>(i / want.shape()[1] * (at / shape[1]) % shape[0]) /
                            static_cast<double>(shape[0]);
        const double across = static_cast<double>(i % want.shape()[1] * (at % shape[1]) % shape[1]) /
                              static_cast<double>(shape[1]);
        want[i] += std::polar(1.0, -tau * (down + across));
      }
    }
    REQUIRE(relative_error(rfft2d(engine, input), want) < 1e-6);
    REQUIRE(relative_error(irfft2d(engine, Array<Complex>(ArrayView(want)), {.width = shape[1]}), input) <
            1e-6);
  }
}

void has_the_properties_of_a_transform(Engine& engine) {
  std::mt19937 random(7);
  for (unsigned round = 0; round < 20; ++round) {
    const std::size_t height = 1 + random() % 90;
    const std::size_t width = 1 + random() % 90;
    INFO(height << "x" << width);
    const Array<float> a = noise({height, width}, round);
    const Array<float> b = noise({height, width}, round + 100);
    Array<float> sum(a.shape());
    Array<float> rolled(a.shape());
    double energy = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      sum[i] = 2 * a[i] - b[i];
      rolled.row((i / width + 3) % height)[(i + 5) % width] = a[i];
      energy += a[i] * a[i];
    }
    const Array<Complex> of_a = rfft2d(engine, a, {.norm = FftNorm::ortho});
    const Array<Complex> of_b = rfft2d(engine, b, {.norm = FftNorm::ortho});
    Array<Wide> linear(of_a.shape());
    Array<Wide> turned(of_a.shape());
    double spectral_energy = 0;
    for (std::size_t i = 0; i < of_a.size(); ++i) {
      const std::size_t column = i % of_a.shape()[1];
      linear[i] = 2.0F * of_a[i] - of_b[i];
      turned[i] = Wide(of_a[i]) * root(3 * (i / of_a.shape()[1]), height) * root(5 * column, width);
      spectral_energy += std::norm(Wide(of_a[i])) * (column == 0 || 2 * column == width ? 1 : 2);
    }
    REQUIRE(std::abs(spectral_energy / energy - 1) < 2e-6);
    REQUIRE(relative_error(rfft2d(engine, sum, {.norm = FftNorm::ortho}), linear) < 1e-6);
    REQUIRE(relative_error(rfft2d(engine, rolled, {.norm = FftNorm::ortho}), turned) < 1e-6);
  }
}

void keeps_separate_rows_apart(Engine& engine) {
  for (const std::size_t width : {31, 32}) {
    Array<float> rows = noise({40, width}, 2);
    std::fill_n(rows.row(20), width, 0.0F);
    const Array<Complex> bins = rfft2d(engine, rows, {.rows_only = true});
    REQUIRE(std::all_of(bins.row(20), bins.row(21), [](Complex bin) { return bin == 0.0F; }));
    rows.resize({40, 1, width});
    REQUIRE(relative_error(bins, naive_rfft2d(rows, 1, width)) < 1e-6);
  }
}

}  // namespace

CONFORMANCE_TEST("Hundreds of sizes match the definition", matches_the_definition)
CONFORMANCE_TEST("Cropping and padding", crops_and_pads)
CONFORMANCE_TEST("Long axes", transforms_long_axes)
CONFORMANCE_TEST("Parseval, linearity and the shift theorem", has_the_properties_of_a_transform)
CONFORMANCE_TEST("Separate rows", keeps_separate_rows_apart)

TEST_CASE("Double precision matches the definition") {
  Engine engine;
  for (const auto& [input, bins] : many_sizes()) {
    INFO(format_shape(input.shape()));
    REQUIRE(relative_error(rfft2d_double(engine, input), bins) < 1e-14);
    REQUIRE(relative_error(irfft2d(engine, Array<Wide>(ArrayView(bins)), {.width = input.shape()[2]}),
                           input) < 1e-14);
  }
}

TEST_CASE("The number of threads changes no bit") {
  for (const Shape& shape : std::vector<Shape>{{301, 417}, {9, 64, 70}, {1, 100000}}) {
    const Array<float> input = noise(shape, 3);
    Engine one({.threads = 1});
    Engine five({.threads = 5});
    REQUIRE(relative_error(rfft2d(five, input), rfft2d(one, input)) == 0);
  }
}

TEST_CASE("Values that are not finite are refused") {
  Engine engine;
  for (const float bad : {NAN, INFINITY, 3e38F}) {
    Array<float> input({4, 4}, bad);
    REQUIRE(failure_of([&] { rfft2d(engine, input); }) == ErrorKind::input);
  }
}

}  // namespace phasor::testing
