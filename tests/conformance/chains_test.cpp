#include "backends/chains.hpp"

#include "conformance/imitation.hpp"
#include "conformance/oracle.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor::testing {

TEST_CASE("Chains give the CPU's results in pieces, and decline a plane that does not fit", "[opencl]") {
  const Imitation device(across_a_narrow_bus);
  Chains& chains = *device.backend->chains();
  Engine cpu;
  const Planes planes{40, 6, 9};
  const Array<float> input = noise({planes.count, planes.height, planes.width}, 8);
  const RowSource<float> rows{input.data(), planes.width};

  const std::vector<float> down{1, 2, 3, 4, 5, 6};
  const std::vector<float> across{9, 1, 8, 2, 7, 3, 6, 4, 5};
  Array<float> tapered(input.shape());
  for (std::size_t i = 0; i < input.size(); ++i) tapered[i] = input[i] * down[i / 9 % 6] * across[i % 9];
  Array<float> parts({planes.rows(), planes.bins()});
  for (const Part part : {Part::real, Part::imag, Part::magnitude, Part::power, Part::db}) {
    REQUIRE(chains.forward_part(planes, rows, {down, across}, part, parts.data()));
    REQUIRE(relative_error(parts, part_of(cpu, rfft2d(cpu, tapered), part)) < 2e-6);
  }
  REQUIRE(chains.forward_part(planes, rows, {}, Part::phase, parts.data()));
  const std::vector<double> phases = numbers(part_of(cpu, rfft2d(cpu, input), Part::phase));
  for (std::size_t i = 0; i < parts.size(); ++i)
    REQUIRE(std::abs(std::remainder(parts[i] - phases[i], 360)) < 0.01);
  const Array<float> levels = noise({planes.count}, 10);
  const std::vector<Complex> level_down{{0, 1}, 0, 2, 0, 0, 0};
  const std::vector<Complex> level_across{3, {0, 4}, 0, 0, 0};
  Array<Complex> raised = rfft2d(cpu, input);
  for (std::size_t i = 0; i < raised.size(); ++i)
    raised[i] += levels[i / 30] * level_down[i / 5 % 6] * level_across[i % 5];
  REQUIRE(
      chains.forward_part(planes, rows, {}, Part::power, parts.data(), {levels, level_down, level_across}));
  REQUIRE(relative_error(parts, part_of(cpu, raised, Part::power)) < 2e-6);
  tapered[100] = INFINITY;
  REQUIRE(!chains.forward_part(planes, {tapered.data(), planes.width}, {}, Part::phase, parts.data()));

  // These gains move each plane down by one row and right by two columns.
  Array<Wide> gains({planes.height, planes.bins()});
  for (std::size_t i = 0; i < gains.size(); ++i) gains[i] = root(i / 5, 6) * root(2 * (i % 5), 9) / 54.0;
  Array<float> moved(input.shape());
  Array<float> want(input.shape());
  chains.gain_chain(planes, gains)->apply(rows, moved.data());
  for (std::size_t i = 0; i < input.size(); ++i)
    want.row(i / 54 * 6 + (i / 9 + 1) % 6)[(i + 2) % 9] = input[i];
  REQUIRE(relative_error(moved, want) < 1e-6);

  REQUIRE(chains.gain_chain({1, 64, 64}, Array<float>({64, 33}, 1)) == nullptr);
  REQUIRE(!chains.forward_part({1, 240, 9}, rows, {}, Part::real, parts.data()));
}

TEST_CASE("Richardson-Lucy iterations follow their formula", "[opencl]") {
  constexpr std::size_t height = 7;
  constexpr std::size_t width = 10;
  // The PSF keeps 0.7 of a pixel, and moves 0.3 down by one row and right by one column.
  const auto blurred = [](const std::vector<double>& plane, std::size_t i, bool flipped) {
    const std::size_t y = (i / width + (flipped ? 1 : height - 1)) % height;
    return 0.7 * plane[i] + 0.3 * plane[y * width + (i + (flipped ? 1 : width - 1)) % width];
  };
  Array<Complex> transfer({height, width / 2 + 1});
  for (std::size_t i = 0; i < transfer.size(); ++i)
    transfer[i] = Complex((0.7 + 0.3 * root(i / 6, height) * root(i % 6, width)) / double{height * width});
  Array<float> observed = noise({height, width}, 9);
  for (float& pixel : observed) pixel += 1.5F;
  Array<float> weight({height, width});
  for (std::size_t i = 0; i < weight.size(); ++i) weight[i] = i % 3 == 0 ? 0.5F : 1;
  const LucyIterations iterations{height, width, transfer.data(), weight.data(), 0.25F, 20};

  std::vector<double> want(observed.size(), 1);
  std::vector<double> misfit(want.size());
  for (std::size_t round = 0; round < iterations.count; ++round) {
    for (std::size_t i = 0; i < want.size(); ++i)
      misfit[i] = observed[i] < 0 ? 0 : observed[i] / std::max(blurred(want, i, false), 0.25) - 1;
    for (std::size_t i = 0; i < want.size(); ++i)
      want[i] = std::max(want[i] * (1 + weight[i] * blurred(misfit, i, true)), 0.25);
  }
  for (const bool shares_memory : {true, false}) {
    const Imitation device([&](DeviceTraits& traits) { traits.shares_memory = shares_memory; });
    Array<float> estimate(observed.shape(), 1);
    REQUIRE(device.backend->chains()->richardson_lucy(iterations, observed.data(), estimate.data()));
    REQUIRE(relative_error(estimate, {want.data(), ElementType::float64, {want.size()}}) < 1e-5);
  }
}

}  // namespace phasor::testing
