// What the conformance tests do not reach on one driver: the paths of other devices.
#include <thread>

#include "conformance/imitation.hpp"
#include "conformance/oracle.hpp"
#include "phasor/fft.hpp"
#include "phasor/magphase.hpp"

namespace phasor::testing {
namespace {

/// Tiles of 32 slots.
void with_little_local_memory(DeviceTraits& traits) {
  traits.local_bytes = 32 * std::max<std::size_t>(traits.float_lanes, 4) * sizeof(Complex);
}

void real_round_trip(Backend& backend, const Planes& planes) {
  INFO(format_shape({planes.count, planes.height, planes.width}));
  const Array<float> input = noise({planes.count, planes.height, planes.width}, 4);
  const auto plan = backend.plan_real(planes);
  Array<Complex> bins({planes.rows(), planes.bins()});
  plan->forward(planes.count, {input.data(), planes.width}, bins.data());
  REQUIRE(relative_error(bins, naive_rfft2d(input, planes.height, planes.width)) < 1e-6);
  Array<float> back(input.shape());
  plan->inverse(planes.count, bins.data(), 1 / static_cast<float>(planes.height * planes.width), back.data());
  REQUIRE(relative_error(back, input) < 1e-6);
}

void complex_round_trip_in_place(Backend& backend, const Planes& planes) {
  INFO(format_shape({planes.count, planes.height, planes.width}));
  const Array<float> parts = noise({planes.rows(), planes.width, 2}, 5);
  const ArrayView input{parts.data(), ElementType::complex64, {planes.count, planes.height, planes.width}};
  Array<Complex> values(input);
  Array<Complex> want(input);
  Engine cpu;
  ComplexFft<float>(cpu, {planes.height, planes.width}, planes.count).forward(want, want);
  const auto plan = backend.plan_complex(planes);
  plan->forward(planes.count, {values.data(), planes.width}, values.data());
  REQUIRE(relative_error(values, want) < 1e-6);
  plan->inverse(planes.count, values.data(), 1 / static_cast<float>(planes.height * planes.width),
                values.data());
  REQUIRE(relative_error(values, input) < 1e-6);
}

template <class Work>
std::string backend_failure(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::backend) return error.what();
  }
  return {};
}

}  // namespace

TEST_CASE("Jobs go across a bus in pieces, bands and strips", "[opencl]") {
  const Imitation device(across_a_narrow_bus);
  for (const Planes& planes :
       {Planes{2, 45, 64}, {1, 53, 37}, {150, 4, 6}, {3, 20, 60}, {1, 4, 6}, {90, 1, 50}}) {
    real_round_trip(*device.backend, planes);
    complex_round_trip_in_place(*device.backend, planes);
  }

  const Array<float> image = noise({3, 31, 150}, 6);
  Engine cpu;
  Array<float> magnitude(image.shape());
  device.backend->gradient_polar({3, 31, 150}, {image.data(), 150}, {{6, 4, 1}, {0, 2, 1}}, {},
                                 {magnitude.data()});
  REQUIRE(relative_error(magnitude, gradient_magphase(cpu, image, Gradient::sobel5).magnitude) < 1e-6);
  device.backend->polar(image.data(), image.data(), image.size(), {}, {magnitude.data()});
  REQUIRE(relative_error(magnitude, magphase(cpu, image, image).magnitude) < 1e-6);
}

TEST_CASE("Lines longer than local memory take several launches", "[opencl]") {
  const Imitation device(with_little_local_memory);
  // Two and three launches, a factor that needs Bluestein's algorithm in a tile, and primes that fit no tile.
  for (const std::size_t length : {64, 315, 2250, 11 * 13, 2 * 11 * 13, 257, 2 * 131, 3 * 67}) {
    for (const Planes& planes : {Planes{3, 1, length}, {2, length, 5}}) {
      if (length < 1000 || planes.height == 1) real_round_trip(*device.backend, planes);
      complex_round_trip_in_place(*device.backend, planes);
    }
  }
}

TEST_CASE("Spans need no alignment, and plans may run at once", "[opencl]") {
  Engine engine({"opencl"});
  const Array<float> input = noise({1, 1, 61}, 7);
  const Array<Wide> want =
      naive_rfft2d(Array<float>({input.data() + 1, ElementType::float32, {1, 6, 10}}), 6, 10);
  std::vector<Array<Complex>> results(4);
  std::vector<std::jthread> threads;
  threads.reserve(results.size());
  for (Array<Complex>& bins : results) {
    bins = Array<Complex>(Shape{37});
    threads.emplace_back([&] {
      RealFft<float> fft(engine, {6, 10});
      for (int round = 0; round < 20; ++round) fft.forward({input.data() + 1, 60}, {bins.data() + 1, 36});
    });
  }
  threads.clear();
  for (const Array<Complex>& bins : results)
    REQUIRE(relative_error({bins.data() + 1, ElementType::complex64, {36}}, want) < 1e-6);
}

TEST_CASE("A device that flushes denormals still gives their magnitude and phase", "[opencl]") {
  const Imitation device([](DeviceTraits& traits) { traits.build_options = "-cl-denorms-are-zero"; });
  const std::vector<float> x{2e-38F, -1e-40F, 0, 3e-45F, -1e-39F, 1e-19F, 1};
  const std::vector<float> y{1e-38F, 1e-40F, -1e-42F, 0, -3e-39F, 1e-20F, 1e-40F};
  std::vector<float> magnitude(x.size());
  std::vector<float> phase(x.size());
  device.backend->polar(x.data(), y.data(), x.size(), {.range = PhaseRange::centered},
                        {magnitude.data(), phase.data()});
  for (std::size_t i = 0; i < x.size(); ++i) {
    INFO(x[i] << ", " << y[i]);
    const Wide pair(x[i], y[i]);
    REQUIRE(std::abs(magnitude[i] - std::abs(pair)) <= 1e-6 * std::abs(pair) + 0x1p-150);
    REQUIRE(std::abs(phase[i] - std::arg(pair) * 360 / tau) < 1e-4);
  }
}

TEST_CASE("What a device lacks fails only the jobs that need it", "[opencl]") {
  const Imitation small([](DeviceTraits& traits) {
    across_a_narrow_bus(traits);
    traits.has_double = false;
    traits.polar_lanes = 5;  // there is no such vector, so these kernels do not compile
  });
  Backend& backend = *small.backend;
  float value = 1;
  const auto mentions = [](const std::string& text, const char* words) {
    return text.find(words) != std::string::npos;
  };
  REQUIRE(mentions(backend_failure([&] { backend.plan_real_double({1, 4, 4}); }), "double precision"));
  REQUIRE(mentions(backend_failure([&] { backend.plan_real({1, 1, 4096}); }), "memory for buffers of 8"));
  REQUIRE(mentions(backend_failure([&] { backend.polar(&value, &value, 1, {}, {&value}); }), "float5"));
  real_round_trip(backend, {1, 4, 6});
}

TEST_CASE("A job that fails halfway leaves the back end usable", "[opencl]") {
  const Imitation device(across_a_narrow_bus);
  const Planes planes{200, 1, 32};
  Array<Complex> bins({planes.rows(), planes.bins()});
  const auto fill = [](std::size_t row, float* out) {
    if (row == 150) throw Error(ErrorKind::input, "a damaged row");
    std::fill_n(out, 32, 1.0F);
  };
  REQUIRE(failure_of([&] {
            device.backend->plan_real(planes)->forward(planes.count, {nullptr, 0, fill}, bins.data());
          }) == ErrorKind::input);
  real_round_trip(*device.backend, planes);
}

}  // namespace phasor::testing
