#pragma once

#include <charconv>
#include <type_traits>

/// For the library's and the program's own use; this is not part of the public interface.
namespace phasor::portable {

/// std::from_chars for a float or a double, made from strtod. The format is general or hex.
template <class Real>
std::from_chars_result from_chars_by_strtod(const char* first, const char* last, Real& value,
                                            std::chars_format format = std::chars_format::general);

/// As std::from_chars, which libc++ has for floats only from release 20 on.
template <class Number, class... Format>
std::from_chars_result from_chars(const char* first, const char* last, Number& value, Format... format) {
#ifdef __cpp_lib_to_chars
  return std::from_chars(first, last, value, format...);
#else
  if constexpr (std::is_floating_point_v<Number>) {
    return from_chars_by_strtod(first, last, value, format...);
  } else {
    return std::from_chars(first, last, value, format...);
  }
#endif
}

}  // namespace phasor::portable
