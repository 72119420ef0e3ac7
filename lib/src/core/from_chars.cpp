#include "phasor/detail/from_chars.hpp"

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <string>
#include <string_view>

namespace phasor::portable {

template <class Real>
std::from_chars_result from_chars_by_strtod(const char* first, const char* last, Real& value,
                                            std::chars_format format) {
  // strtod also takes spaces, a plus sign, the prefix 0x and the locale's decimal point, so it gets a copy of
  // only what from_chars would take.
  const bool is_negative = first != last && *first == '-';
  const char* digits = first + (is_negative ? 1 : 0);
  std::string_view rest(digits, last - digits);
  rest = rest.substr(0, rest.find_first_not_of("0123456789.+-abcdefinptyABCDEFINPTY"));
  if (rest.starts_with('+') || rest.starts_with('-')) return {first, std::errc::invalid_argument};
  const std::string prefix = format == std::chars_format::hex ? "0x" : "";
  std::string copy = prefix + std::string(rest);
  std::ranges::replace(copy, '.', *std::localeconv()->decimal_point);

  char* end = nullptr;
  errno = 0;
  Real size = 0;
  if constexpr (std::is_same_v<Real, float>) {
    size = std::strtof(copy.c_str(), &end);
  } else {
    size = std::strtod(copy.c_str(), &end);
  }
  const std::ptrdiff_t length = end - copy.c_str() - std::ssize(prefix);
  if (length <= 0) return {first, std::errc::invalid_argument};
  if (errno == ERANGE && (size == 0 || std::isinf(size)))
    return {digits + length, std::errc::result_out_of_range};
  value = is_negative ? -size : size;
  return {digits + length, std::errc{}};
}

template std::from_chars_result from_chars_by_strtod(const char*, const char*, float&, std::chars_format);
template std::from_chars_result from_chars_by_strtod(const char*, const char*, double&, std::chars_format);

}  // namespace phasor::portable
