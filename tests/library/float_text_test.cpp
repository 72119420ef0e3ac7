#include <bit>
#include <charconv>

#include "io/float_text.hpp"
#include "support/testing.hpp"

namespace phasor::testing {

TEST_CASE("floats print as the standard library prints them") {
  std::vector<float> values;
  for (std::uint64_t bits = 0; bits < 1ULL << 32; bits += 4099)
    values.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  for (int power = -12; power < 20; ++power) {
    for (const float round : {std::ldexp(1.0F, power), std::pow(10.0F, static_cast<float>(power))}) {
      for (const float value : {std::nextafter(round, 0.0F), round, std::nextafter(round, HUGE_VALF)})
        values.push_back(value);
    }
  }
  for (int eighths = 0; eighths < 1000000; eighths += 7) values.push_back(static_cast<float>(eighths) / 8);

  std::size_t differing = 0;
  io::FloatTexts texts;
  constexpr std::size_t most = io::FloatTexts::capacity;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i % most == 0) texts.prepare(&values[i], 1, std::min(most, values.size() - i));
    std::array<char, io::FloatTexts::room> ours{};
    std::array<char, io::FloatTexts::room> standard{};
    const std::string_view want(standard.data(),
                                std::to_chars(standard.begin(), standard.end(), values[i]).ptr);
    differing += std::string_view(ours.data(), texts.print(i % most, ours.data())) == want ? 0 : 1;
  }
  CHECK(differing == 0);
}

}  // namespace phasor::testing
