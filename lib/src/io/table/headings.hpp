#pragma once

#include <string>
#include <string_view>

#include "phasor/units.hpp"

/// What the words above a column mean.
namespace phasor::io {

/// The usual spelling of a known unit, which may stand in brackets: "V" for "(Volts)". Empty for other text.
std::string known_unit(std::string_view text);

/// Parts "ax (g)", "ax [g]", "ax_g", "ax / g" or "ax in g" into a name and a known unit.
ChannelLabel label_of_heading(std::string_view heading);

/// Lower case, and nothing but letters and digits, so that "Delta_X" and "delta x" are one key.
std::string key_of(std::string_view text);

enum class ClockName {
  none,
  seconds,  ///< "time": without a unit, numbers are seconds
  stamp,    ///< "timestamp": without a unit, whole numbers could count anything
};
ClockName clock_name(const ChannelLabel& label);

/// Whether a column of this name would number the rows.
bool names_row_numbers(std::string_view name);

}  // namespace phasor::io
