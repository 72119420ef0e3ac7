#include "conformance/oracle.hpp"
#include "phasor/transform.hpp"
#include "support/allocations.hpp"

namespace phasor::testing {
namespace {

/// The inputs and outputs of tensorflow/lite/kernels/rfft2d_test.cc (The TensorFlow Authors, Apache-2.0).
void gives_the_published_vectors(Engine& engine) {
  const auto check = [&](const Array<float>& input, const FftOptions& options,
                         std::initializer_list<Complex> bins) {
    const Array<Complex> want = array_of<Complex>({bins.size()}, bins);
    REQUIRE(relative_error(rfft2d(engine, input, options), want) < 2e-7);
    Array<Complex> own(want.shape());
    rfft2d(engine, input, own, options);
    REQUIRE(relative_error(own, want) < 2e-7);
    REQUIRE(relative_error(Array<Complex>(ArrayView(rfft2d_double(engine, input, options))), want) < 3e-8);
  };
  const std::initializer_list<Complex> square = {{75, 0},  {-6, -1}, {9, 0},  {-10, 5},  {-3, 2}, {-6, 11},
                                                 {-15, 0}, {-2, 13}, {-5, 0}, {-10, -5}, {3, -6}, {-6, -11}};
  check(array_of<float>({4, 4}, {1, 2, 3, 4, 3, 8, 6, 3, 5, 2, 7, 6, 9, 5, 8, 3}), {4, 4}, square);
  check(array_of<float>({4, 5}, {1, 2, 3, 4, 0, 3, 8, 6, 3, 0, 5, 2, 7, 6, 0, 9, 5, 8, 3, 0}), {4, 4},
        square);
  check(array_of<float>({3, 4}, {1, 2, 3, 4, 3, 8, 6, 3, 5, 2, 7, 6}), {4, 8},
        {{50, 0},    {8.29289341F, -33.6776695F},  {-7, 1},  {9.70710659F, -1.67766953F},  {0, 0},
         {-10, -20}, {-16.3639603F, -1.12132037F}, {-5, 1},  {-7.19238806F, -2.05025244F}, {-6, 2},
         {10, 0},    {-4.7781744F, -6.12132025F},  {-1, 11}, {10.7781744F, 1.87867963F},   {4, 0},
         {-10, 20},  {11.1923885F, 11.9497471F},   {5, -5},  {-3.63603902F, -3.12132025F}, {-6, -2}});
  check(array_of<float>({2, 2, 4}, {1, 2, 3, 4, 3, 8, 6, 3, 5, 2, 7, 6, 7, 3, 23, 5}), {2, 4},
        {{30, 0},
         {-5, -3},
         {-4, 0},
         {-10, 0},
         {1, 7},
         {0, 0},
         {58, 0},
         {-18, 6},
         {26, 0},
         {-18, 0},
         {14, 2},
         {-18, 0}});
}

/// TensorFlow Lite works in double and rounds once, which leaves each bin within half a step of a float.
void rounds_like_tensorflow_lite(Engine& engine) {
  const Array<float> input = noise({1, 32, 64}, 5);
  const Array<Complex> got{ArrayView(rfft2d_double(engine, input))};
  REQUIRE(relative_error(got, Array<Complex>(ArrayView(naive_rfft2d(input, 32, 64)))) < 1e-14);
}

void undoes_itself_at_every_norm(Engine& engine) {
  for (const FftNorm norm : {FftNorm::backward, FftNorm::ortho, FftNorm::forward}) {
    for (const bool rows_only : {false, true}) {
      const Array<float> input = noise({2, 9, 15}, 6);
      const FftOptions there{.norm = norm, .rows_only = rows_only};
      REQUIRE(relative_error(irfft2d(engine, rfft2d(engine, input, there), {15, norm, rows_only}), input) <
              1e-6);
      REQUIRE(relative_error(irfft2d(engine, rfft2d_double(engine, input, there), {15, norm, rows_only}),
                             input) < 1e-14);
    }
  }
}

/// Each bin is as near as unit noise alone would leave it, but for its own rounding to float.
void keeps_small_bins_beside_an_offset(Engine& engine) {
  Array<double> input{ArrayView(noise({2, 24, 40}, 8))};
  for (std::size_t i = 0; i < input.size(); ++i) input[i] += 2 * i < input.size() ? 1e3 : -3e7;
  for (const FftOptions& options :
       std::vector<FftOptions>{{},
                               {20, 31},
                               {32, 64},
                               {.norm = FftNorm::ortho},
                               {.window = Window::hann},
                               {25, 45, FftNorm::forward, Window::blackman},
                               {.height = 30, .window = Window::hann, .rows_only = true}}) {
    const Array<Complex> got = rfft2d(engine, input, options);
    const Array<Wide> want = rfft2d_double(engine, input, options);
    for (std::size_t i = 0; i < got.size(); ++i)
      REQUIRE(std::abs(Wide(got[i]) - want[i]) < 5e-5 + 1e-7 * std::abs(want[i]));
  }
  const Array<Complex> flat = rfft2d(engine, Array<float>({7, 11}, 0.1F));
  REQUIRE(std::count(flat.begin(), flat.end(), Complex()) == std::ssize(flat) - 1);
}

void gives_a_part_of_the_bins(Engine& engine) {
  Array<float> input = noise({2, 12, 20}, 9);
  for (std::size_t i = 0; 2 * i < input.size(); ++i) input[i] += 30;  // an offset, in the first plane only
  for (const FftOptions& options : std::vector<FftOptions>{
           {}, {16, 18, FftNorm::ortho, Window::hann}, {14, 32, FftNorm::forward, Window::hann, true}}) {
    const Array<float> got = rfft2d_part(engine, input, Part::magnitude, options);
    const Array<Wide> bins = rfft2d_double(engine, input, options);
    Array<double> want(bins.shape());
    std::ranges::transform(bins, want.begin(), [](Wide bin) { return std::abs(bin); });
    REQUIRE(got.shape() == want.shape());
    REQUIRE(relative_error(got, want) < 1e-6);
  }
}

void refuses_what_is_not_finite(Engine& engine) {
  for (const float bad : {NAN, INFINITY, 3e38F}) {
    Array<float> two = noise({4, 4}, 1);
    two[5] = two[11] = bad;
    REQUIRE(failure_of([&] { rfft2d(engine, two); }) == ErrorKind::input);
    REQUIRE(failure_of([&] { rfft2d(engine, Array<float>({4, 4}, bad)); }) == ErrorKind::input);
    REQUIRE(failure_of([&] { rfft2d_part(engine, two, Part::db); }) == ErrorKind::input);
    REQUIRE(failure_of([&] {
              irfft2d(engine, Array<Complex>({4, 3}, bad), {.norm = FftNorm::forward});
            }) == ErrorKind::input);
  }
  Array<float> large({4, 4}, 0);
  large[0] = 1e38F;
  REQUIRE(relative_error(irfft2d(engine, rfft2d(engine, large)), large) < 1e-6);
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

CONFORMANCE_TEST("TensorFlow Lite's vectors", gives_the_published_vectors)
CONFORMANCE_TEST("Double precision, rounded once", rounds_like_tensorflow_lite)
CONFORMANCE_TEST("The inverse at every norm", undoes_itself_at_every_norm)
CONFORMANCE_TEST("A large offset", keeps_small_bins_beside_an_offset)
CONFORMANCE_TEST("A part of the bins", gives_a_part_of_the_bins)
CONFORMANCE_TEST("Values that are not finite", refuses_what_is_not_finite)
CONFORMANCE_TEST("Cropping and padding", crops_and_pads)
CONFORMANCE_TEST("Parseval, linearity and the shift theorem", has_the_properties_of_a_transform)
CONFORMANCE_TEST("Separate rows", keeps_separate_rows_apart)

TEST_CASE("A careless call of rfft2d or its companions is refused") {
  Engine engine;
  const Array<float> no_columns({3, 0});
  for (const ArrayView& empty :
       {ArrayView{}, ArrayView{nullptr, ElementType::float32, {4, 4}}, ArrayView(no_columns)}) {
    REQUIRE(failure_of([&] { rfft2d(engine, empty); }) == ErrorKind::input);
    REQUIRE(failure_of([&] { rfft2d_double(engine, empty); }) == ErrorKind::input);
    REQUIRE(failure_of([&] { part_of(engine, empty, Part::db); }) == ErrorKind::input);
    REQUIRE(failure_of([&] { from_polar(empty, empty); }) == ErrorKind::input);
    REQUIRE(failure_of([&] { proves_odd_width(empty); }) == ErrorKind::input);
  }
  REQUIRE(failure_of([&] { irfft2d(engine, Array<Complex>()); }) == ErrorKind::input);
  REQUIRE(failure_of([&] { rfft2d(engine, Array<Complex>({2, 2}, 0)); }) == ErrorKind::input);
  REQUIRE(failure_of([&] {
            rfft2d(engine, noise({2, 2}, 1), {SIZE_MAX, SIZE_MAX});
          }) == ErrorKind::too_large);
  REQUIRE(failure_of([] { fast_length(SIZE_MAX); }) == ErrorKind::too_large);
}

TEST_CASE("The memory that a transform states is enough, and under twice its need") {
  const auto check = [](const ArrayView& input, const auto& options, const auto& run) {
    const auto fits = [&](double share) {
      Engine engine({.threads = 2});
      return fits_in(share * bytes_needed(engine, options, input.shape, input.type), [&] { run(engine); });
    };
    REQUIRE(fits(1));
    REQUIRE(!fits(0.5));
  };
  for (const Shape& shape : std::vector<Shape>{{600, 800}, {400000}, {100003}}) {
    CAPTURE(shape);
    const Array<float> input = noise(shape, 1);
    const TransformOptions options{.only_part = Part::db};
    check(input, options, [&](Engine& engine) { transform(engine, input, options); });
    const Array<Complex> bins{ArrayView(input)};
    check(bins, InverseFftOptions{}, [&](Engine& engine) { irfft2d(engine, bins); });
  }
}

}  // namespace phasor::testing
