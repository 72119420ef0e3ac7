#include "io/image/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "phasor/io/table.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

struct LengthUnit {
  std::string_view name;
  double metres;
  /// Other spellings, in lower case and parted by blanks.
  std::string_view aliases;
};

constexpr double metres_per_inch = 0.0254;

constexpr auto length_units = std::to_array<LengthUnit>({
    {"pm", 1e-12, "picometer picometre"},
    {"\u00C5", 1e-10, "\u212B \xC5 a angstrom angstroms"},
    {"nm", 1e-9, "nanometer nanometre nanometers"},
    {"um", 1e-6, "\u00B5m \u03BCm \xB5m micron microns micrometer micrometre micrometers"},
    {"mm", 1e-3, "millimeter millimetre"},
    {"cm", 1e-2, "centimeter centimetre"},
    {"in", metres_per_inch, "inch inches"},
    {"m", 1, "meter metre"},
    {"km", 1e3, "kilometer kilometre"},
});

const LengthUnit* length_unit(std::string_view name) {
  const std::string lower = lowercase(name);
  for (const LengthUnit& unit : length_units) {
    if (unit.name == name || std::ranges::count(split(unit.aliases, ' '), lower) > 0) return &unit;
  }
  return nullptr;
}

bool is_length(double value) { return std::isnormal(value) && value > 0; }

}  // namespace

std::optional<double> metres_in(std::string_view unit) {
  const LengthUnit* known = length_unit(unit);
  return known != nullptr ? std::optional(known->metres) : std::nullopt;
}

double converted_length(double length, std::string_view from, std::string_view to) {
  const std::optional<double> old_unit = metres_in(from);
  const std::optional<double> new_unit = metres_in(to);
  return old_unit && new_unit ? length * (*old_unit / *new_unit) : length;
}

double converted_to_seconds(double time, std::string_view unit) {
  return time * seconds_in(unit).value_or(0);
}

std::optional<Calibration> from_resolution(double across, double down, DotsPer unit) {
  const auto per_inch = [unit](double dots) {
    if (unit != DotsPer::metre) return unit == DotsPer::inch ? dots : dots * 100 * metres_per_inch;
    // Whole dots per metre cannot hold a round number per inch: 300 is stored as 11811.
    const double exact = dots * metres_per_inch;
    return std::abs(exact - std::round(exact)) < metres_per_inch ? std::round(exact) : exact;
  };
  // Whole dots per centimetre miss 72 and 96 by up to this much.
  const double slack = unit == DotsPer::centimetre ? 1 : 0.1;
  const auto is_default = [&](double dots) {
    return dots == 1 || std::abs(per_inch(dots) - 72) < slack || std::abs(per_inch(dots) - 96) < slack;
  };
  if (!is_length(per_inch(across)) || !is_length(per_inch(down)) || (is_default(across) && is_default(down)))
    return std::nullopt;
  if (unit == DotsPer::centimetre) return Calibration{{1 / down, 1 / across, "cm"}, true};
  return Calibration{{1 / per_inch(down), 1 / per_inch(across), "in"}, true};
}

std::optional<Calibration> from_lengths(double x, std::string_view x_unit, double y,
                                        std::string_view y_unit) {
  const LengthUnit* across = length_unit(x_unit);
  const bool are_lengths = across != nullptr && length_unit(y_unit) != nullptr;
  y = converted_length(y, y_unit, x_unit);
  if (!is_length(x) || !is_length(y) || x_unit.empty() || x_unit.starts_with("pixel") ||
      (!are_lengths && x_unit != y_unit))
    return std::nullopt;
  return Calibration{{y, x, std::string(are_lengths ? across->name : x_unit)}};
}

}  // namespace phasor::io
