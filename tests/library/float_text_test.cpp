#include <bit>
#include <charconv>

#include "io/float_text.hpp"
#include "support/testing.hpp"

namespace phasor::testing {

TEST_CASE("floats print as the standard library prints them") {
  std::size_t differing = 0;
  const auto check = [&](float value) {
    std::array<char, 24> ours{};
    std::array<char, 24> standard{};
    const std::string_view want(standard.data(), std::to_chars(standard.begin(), standard.end(), value).ptr);
    differing += std::string_view(ours.data(), io::print_float(ours.data(), value)) == want ? 0 : 1;
  };
  for (std::uint64_t bits = 0; bits < 1ULL << 32; bits += 4099)
    check(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  for (int power = -12; power < 20; ++power) {
    for (const float round : {std::ldexp(1.0F, power), std::pow(10.0F, static_cast<float>(power))}) {
      for (const float value : {std::nextafter(round, 0.0F), round, std::nextafter(round, HUGE_VALF)})
        check(value);
    }
  }
  for (int eighths = 0; eighths < 1000000; eighths += 7) check(static_cast<float>(eighths) / 8);
  CHECK(differing == 0);
}

}  // namespace phasor::testing
