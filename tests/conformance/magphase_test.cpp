#include "phasor/magphase.hpp"
#include "support/allocations.hpp"

#include <limits>

#include "conformance/oracle.hpp"

namespace phasor::testing {
namespace {

double degrees(double x, double y) { return std::atan2(y + 0.0, x + 0.0) * 360 / tau; }

/// The first pair whose magnitude or phase is wrong; empty if none is.
std::string first_fault(const Polar& polar, const std::vector<double>& x, const std::vector<double>& y,
                        const PolarOptions& options) {
  const std::vector<double> magnitudes = numbers(polar.magnitude);
  const std::vector<double> phases = numbers(polar.phase);
  const double turn = options.range == PhaseRange::half ? 180 : 360;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double want =
        options.norm == MagnitudeNorm::l2 ? std::hypot(x[i], y[i]) : std::abs(x[i]) + std::abs(y[i]);
    const double phase = options.radians ? phases.at(i) * 360 / tau : phases.at(i);
    const bool in_range =
        options.radians ||
        (options.range == PhaseRange::centered ? phase > -180 && phase <= 180 : phase >= 0 && phase < turn);
    if (std::abs(magnitudes.at(i) - want) <= 1e-6 * want &&
        std::abs(std::remainder(phase - degrees(x[i], y[i]), turn)) <= 1e-3 && in_range)
      continue;
    return std::to_string(x[i]) + ", " + std::to_string(y[i]) + " gave " + std::to_string(magnitudes[i]) +
           ", " + std::to_string(phase);
  }
  return {};
}

void float_pairs(Engine& engine) {
  Array<float> x = noise({1003}, 1, 100);
  Array<float> y = noise({1003}, 2, 100);
  std::size_t at = 0;
  const std::initializer_list<float> edges{0.0F, -0.0F, 1.0F, -1.0F, 3e30F, -1e38F, 4e-30F, -1e-20F};
  for (const float across : edges) {
    for (const float up : edges) {
      x[at] = across;
      y[at++] = up;
    }
  }
  for (const MagnitudeNorm norm : {MagnitudeNorm::l2, MagnitudeNorm::l1}) {
    for (const PhaseRange range : {PhaseRange::full, PhaseRange::half, PhaseRange::centered}) {
      const PolarOptions options{norm, range, norm == MagnitudeNorm::l1 && range == PhaseRange::full};
      REQUIRE(first_fault(magphase(engine, x, y, options), numbers(x), numbers(y), options).empty());
    }
  }
  const Polar only_phase =
      magphase(engine, array_of<Complex>({2}, {{1, 1}, {-2, 2}}), {.want_magnitude = false});
  REQUIRE(only_phase.magnitude.size() == 0);
  REQUIRE(numbers(only_phase.phase) == std::vector<double>{45, 135});
  const Polar only_magnitude = magphase(engine, array_of<Complex>({1}, {{5, 12}}), {.want_phase = false});
  REQUIRE(only_magnitude.phase.size() == 0);
  REQUIRE(std::abs(numbers(only_magnitude.magnitude)[0] - 13) < 1e-5);
}

template <class T>
void integer_pairs_of(Engine& engine) {
  using Limits = std::numeric_limits<T>;
  std::mt19937 random(3);
  Array<T> x(Shape{3000});
  Array<T> y(Shape{3000});
  const std::vector<T> edges{0, 1, -1, 7, -7, Limits::min(), Limits::max()};
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = i < 49 ? edges[i % 7] : static_cast<T>(static_cast<T>(random()) >> i % Limits::digits);
    y[i] = i < 49 ? edges[i / 7] : static_cast<T>(static_cast<T>(random()) >> i % Limits::digits);
  }
  const Polar l2 = integer_magphase(engine, x, y);
  const Polar l1 = integer_magphase(engine, x, y, {MagnitudeNorm::l1, PhaseRange::half});
  REQUIRE(l2.magnitude.type() == element_type_of<T>());
  REQUIRE(l2.phase.type() == ElementType::uint8);
  const std::vector<std::vector<double>> got{numbers(l2.magnitude), numbers(l1.magnitude), numbers(l2.phase),
                                             numbers(l1.phase)};
  for (std::size_t i = 0; i < x.size(); ++i) {
    const long double a = x[i];
    const long double b = y[i];
    INFO(a << ", " << b);
    REQUIRE(got[0][i] == std::min<long double>(std::floor(std::sqrt(a * a + b * b) + 0.5L), Limits::max()));
    REQUIRE(got[1][i] == std::min<long double>(std::abs(a) + std::abs(b), Limits::max()));
    const bool on_octant = a == 0 || b == 0 || std::abs(a) == std::abs(b);
    const double angle = on_octant ? std::round(degrees(x[i], y[i])) : degrees(x[i], y[i]);
    const double slack = on_octant ? 0 : 1e-3;
    const auto in_256ths = [](double value) {
      return std::fmod(std::floor((value + 360) * 256 / 360 + 0.5), 256);
    };
    const double folded = angle < 0 ? angle + 180 : angle;
    REQUIRE((got[2][i] == in_256ths(angle - slack) || got[2][i] == in_256ths(angle + slack)));
    REQUIRE((got[3][i] == std::floor(folded - slack) || got[3][i] == std::floor(folded + slack)));
  }
}

void integer_pairs(Engine& engine) {
  integer_pairs_of<std::int16_t>(engine);
  integer_pairs_of<std::int32_t>(engine);
}

struct Kernel {
  Gradient gradient;
  std::vector<double> smooth;
  std::vector<double> slope;
};

/// A correlation with the outer product of two lists of taps.
Array<double> naive_gradient(const Array<std::uint8_t>& image, const std::vector<double>& down,
                             const std::vector<double>& across) {
  const auto reflect = [](long index, long length) {
    while (length > 1 && (index < 0 || index >= length)) index = index < 0 ? -index : 2 * length - 2 - index;
    return length > 1 ? index : 0;
  };
  const auto height = static_cast<long>(image.shape()[1]);
  const auto width = static_cast<long>(image.shape()[2]);
  const long taps = std::ssize(down);
  Array<double> result(image.shape(), 0);
  for (long i = 0; i < std::ssize(result); ++i) {
    for (long tap = 0; tap < taps * taps; ++tap) {
      const long y =
          i / width / height * height + reflect(i / width % height + tap / taps - taps / 2, height);
      result[i] += down[tap / taps] * across[tap % taps] *
                   image.row(y)[reflect(i % width + tap % taps - taps / 2, width)];
    }
  }
  return result;
}

void gradients(Engine& engine) {
  const std::vector<Kernel> kernels{{Gradient::sobel3, {1, 2, 1}, {-1, 0, 1}},
                                    {Gradient::scharr, {3, 10, 3}, {-1, 0, 1}},
                                    {Gradient::sobel5, {1, 4, 6, 4, 1}, {-1, -2, 0, 2, 1}},
                                    {Gradient::sobel7, {1, 6, 15, 20, 15, 6, 1}, {-1, -4, -5, 0, 5, 4, 1}}};
  std::mt19937 random(5);
  for (const Shape& shape : std::vector<Shape>{
           {1, 1, 1}, {1, 1, 9}, {1, 9, 1}, {1, 2, 3}, {3, 5, 16}, {2, 41, 67}, {1, 130, 300}}) {
    Array<std::uint8_t> image(shape);
    for (std::uint8_t& pixel : image) pixel = random();
    for (const Kernel& kernel : kernels) {
      INFO(format_shape(shape) << " with " << kernel.smooth.size() << " taps");
      const Array<double> x = naive_gradient(image, kernel.smooth, kernel.slope);
      const Array<double> y = naive_gradient(image, kernel.slope, kernel.smooth);
      REQUIRE(
          first_fault(gradient_magphase(engine, image, kernel.gradient), numbers(x), numbers(y), {}).empty());
      const Polar whole = integer_gradient_magphase(engine, image, kernel.gradient);
      const Polar want = integer_magphase(engine, x, y);
      REQUIRE(whole.magnitude.type() ==
              (kernel.gradient == Gradient::sobel7 ? ElementType::int32 : ElementType::int16));
      REQUIRE(relative_error(whole.magnitude, want.magnitude) == 0);
      REQUIRE(relative_error(whole.phase, want.phase) == 0);
    }
  }
}

}  // namespace

CONFORMANCE_TEST("Magnitude and phase of floats", float_pairs)
CONFORMANCE_TEST("Arm's integer results", integer_pairs)
CONFORMANCE_TEST("Gradients", gradients)

TEST_CASE("Doubles too small for a float keep their phase") {
  Engine engine;
  REQUIRE(numbers(magphase(engine, array_of<Wide>({1}, {{-1e-60, 1e-60}})).phase)[0] == 135);
}

TEST_CASE("Magnitude and phase go into the caller's spans without allocating") {
  on_every_device(false, [](Engine& engine) {
    const Array<float> x = noise({40000}, 1, 20000);
    const Array<float> y = noise({40000}, 2, 20000);
    const Polar want = magphase(engine, x, y);
    Array<float> magnitude(x.shape());
    Array<float> phase(x.shape());
    REQUIRE(allocations_in([&] { magphase(engine, x, y, magnitude, phase); }) == 0);
    REQUIRE(numbers(magnitude) == numbers(want.magnitude));
    REQUIRE(numbers(phase) == numbers(want.phase));
    REQUIRE(failure_of([&] { magphase(engine, x, y, magnitude, magnitude); }) == ErrorKind::usage);
    REQUIRE(failure_of([&] { magphase(engine, x, y, {}, {phase.data(), 5}); }) == ErrorKind::usage);
    phase[7] = NAN;
    REQUIRE(failure_of([&] { magphase(engine, x, phase, magnitude, {}); }) == ErrorKind::input);

    const auto check_integers = [&]<class T>(T) {
      const Array<T> whole_x{ArrayView(x)};
      const Array<T> whole_y{ArrayView(y)};
      const Polar exact = integer_magphase(engine, whole_x, whole_y);
      Array<T> lengths(x.shape());
      Array<std::uint8_t> angles(x.shape());
      REQUIRE(allocations_in([&] { integer_magphase(engine, whole_x, whole_y, lengths, angles); }) == 0);
      REQUIRE(numbers(lengths) == numbers(exact.magnitude));
      REQUIRE(numbers(angles) == numbers(exact.phase));
    };
    check_integers(std::int16_t{});
    check_integers(std::int32_t{});
  });
}

}  // namespace phasor::testing
