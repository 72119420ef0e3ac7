#pragma once

#include <string>

#include "phasor/axis.hpp"
#include "phasor/io/table.hpp"
#include "phasor/render/style.hpp"

/// What the views of spectra have in common.
namespace phasor::render {

/// The columns fy and fx for a table with a row for each bin. `down` repeats for the rows beyond its count.
void add_frequency_columns(io::Table& table, const Axis& down, const Axis& across,
                           const std::string& suffix = {});

/// The style's frequency limits within 0 to `highest`. `step` is the lowest that a logarithmic scale can
/// show.
Scale limited_scale(const Style& style, double step, double highest, const std::string& unit = "Hz");

/// Scales around a whole plane, cut to the style's highest frequency. Both axes are centred spectra; a `down`
/// of one bin stands for rows that were transformed alone.
Figure plane_figure(Picture plane, const Axis& down, const Axis& across, const Style& style);

}  // namespace phasor::render

namespace phasor::codes {
/// The style's lowest frequency lies above all of the data's.
inline constexpr Code above_all_frequencies{"above_all_frequencies"};
/// Its highest lies below them all.
inline constexpr Code below_all_frequencies{"below_all_frequencies"};
}  // namespace phasor::codes
