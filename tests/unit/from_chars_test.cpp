#include "phasor/detail/from_chars.hpp"

#include <string_view>

#include "support/testing.hpp"

#ifdef __cpp_lib_to_chars
TEST_CASE("The stand-in for std::from_chars agrees with it") {
  const auto agrees = [](std::string_view text, auto untouched, std::chars_format format) {
    auto got = untouched;
    auto want = untouched;
    const char* last = text.data() + text.size();
    const auto [end, error] = phasor::portable::from_chars_by_strtod(text.data(), last, got, format);
    const auto [its_end, its_error] = std::from_chars(text.data(), last, want, format);
    return end == its_end && error == its_error && (got == want || (std::isnan(got) && std::isnan(want)));
  };
  for (const char* text :
       {"",          "-",    ".",   "1",    "-.5e-3x", "+1",      "--1", " 1",
        "1,5",       "0x10", "1e",  "2e+",  "1e999",   "-1e-999", "0.1", "16777217.0000000001",
        "-Infinity", "nan",  "1-2", "3.5.1"}) {
    INFO(text);
    REQUIRE(agrees(text, 7.0, std::chars_format::general));
    REQUIRE(agrees(text, 7.0F, std::chars_format::general));
  }
  for (const char* text : {"1.8p3", "-a.fP-2f", "ff", "p1", ""}) {
    INFO(text);
    REQUIRE(agrees(text, 7.0, std::chars_format::hex));
  }
}
#endif
