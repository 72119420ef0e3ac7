#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace phasor {

/// A number for people: `digits` significant digits at most, and no exponent at everyday sizes.
std::string rounded(double value, int digits = 4);
/// The nearest number with this many decimal places. It is never -0.
double round_to_places(double value, int places);
/// "1.5 GiB".
std::string format_bytes(double bytes);
/// "1 sample", "2 samples".
std::string counted(unsigned long long count, std::string_view noun);

std::string lowercase(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);

/// Removes one UTF-8 character from the front of `text`, which is not empty. A stray byte gives U+FFFD.
char32_t pop_character(std::string_view& text);
void append_character(std::string& text, char32_t character);
/// Replaces control characters and stray bytes by \xNN, so that text cannot steer a terminal.
std::string printable(std::string_view text);

}  // namespace phasor
