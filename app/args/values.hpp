#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "phasor/io.hpp"
#include "phasor/render/figure.hpp"

/// The values of flags. Each parser throws ErrorKind::usage, saying what it expected.
namespace phasor::app {

[[noreturn]] void fail_usage(const std::string& message);
[[noreturn]] void fail_expecting(std::string_view text, const std::string& expected);

template <class T>
using Names = std::initializer_list<std::pair<std::string_view, T>>;

template <class T>
std::optional<T> look_up(std::string_view name, Names<T> names) {
  for (const auto& [known, value] : names) {
    if (name == known) return value;
  }
  return std::nullopt;
}

/// Decimal, whatever zeros lead it.
std::size_t parse_count(std::string_view text, std::size_t least = 1,
                        std::size_t most = std::size_t{1} << 40);
/// Below 1e100 in size, so that sums and squares stay finite.
double parse_real(std::string_view text);
double parse_positive(std::string_view text);
double parse_non_negative(std::string_view text);
/// Any finite number, or a power such as "2^-8".
double parse_scale(std::string_view text);
/// "50", "50Hz", "2.5k", "2.4GHz"; not negative.
double parse_frequency(std::string_view text);
/// The same, of either sign.
double parse_signed_frequency(std::string_view text);
/// The same, above 0.
double parse_positive_frequency(std::string_view text);
/// "512M", "2GiB".
std::size_t parse_bytes(std::string_view text);

/// "1.5s", "2.5ms", "2:30", "480smp", or a bare number of samples. May be negative.
io::Duration parse_duration(std::string_view text);
/// The same, but the unit is needed and it is not negative.
io::Duration parse_time_span(std::string_view text);

PixelSize parse_pixel_size(std::string_view text);
render::Size parse_size(std::string_view text);

/// " (did you mean X?)", or nothing if no candidate is close.
std::string suggestion(std::string_view typed, const std::vector<std::string>& candidates);

}  // namespace phasor::app
