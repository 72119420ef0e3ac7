#include <cmath>

#include "phasor/explain.hpp"
#include "phasor/quantize.hpp"
#include "support/testing.hpp"

namespace phasor::testing {

TEST_CASE("unrelated arrays get no explanation") {
  const std::vector<CompareOptions> tolerances{{}, {.atol = 2}, {.rtol = 0.01}, {.l2 = 1e-3}, {.l2 = 0.1}};
  for (unsigned seed = 0; seed < 120; ++seed) {
    const Shape shape = seed % 2 == 0 ? Shape{24 + seed} : Shape{4 + seed % 5, 6};
    const std::vector<Quantization> formats{
        {ElementType::float32, 100}, {ElementType::int16, 30000}, {ElementType::int8, 40}};
    const auto array = [&](unsigned its_seed) {
      if (seed % 4 < 3) return quantized(noise(shape, its_seed), formats[seed % 4]).values;
      const Array<float> parts = noise({checked_size(shape), 2}, its_seed);
      return quantized({parts.data(), ElementType::complex64, shape}, {ElementType::complex64, 100}).values;
    };
    INFO("seed " << seed);
    CHECK(explain(array(2 * seed), array(2 * seed + 1), tolerances[seed % tolerances.size()]).name() ==
          "unknown");
  }
}

TEST_CASE("a glitch at the end of a flat signal is no shift") {
  Array<double> glitched({50}, 7);
  glitched[0] = 9;
  CHECK(explain(glitched, Array<double>({50}, 7)).name() == "unknown");
}

TEST_CASE("an explanation gives its amounts") {
  const Array<float> reference = noise({6, 40}, 1);
  Array<float> late({6, 40}, 0);
  for (std::size_t i = 0; i < late.size(); ++i) late[i] = i % 40 < 2 ? 0 : reference[i - 2] / 16;
  const Explanation found = explain(late, reference);
  CHECK(found.faults == std::vector{Fault::scale, Fault::shift});
  CHECK(found.scale == 16);
  CHECK(found.shift == std::vector<std::ptrdiff_t>{0, 2});
}

TEST_CASE("careless comparisons and conversions are refused") {
  const Array<double> values({3}, 1);
  CHECK(failure_of([] { compare({}, {}); }) == ErrorKind::input);
  CHECK(failure_of([&] { explain(values, {}); }) == ErrorKind::input);
  CHECK(failure_of([&] { compare(values, values, {.atol = -1}); }) == ErrorKind::usage);
  CHECK(failure_of([&] { quantized(Array<double>({1}, NAN), {}); }) == ErrorKind::input);
  CHECK(failure_of([&] { quantized(values, {ElementType::complex64, 1, true}); }) == ErrorKind::usage);
}

}  // namespace phasor::testing
