#pragma once

#include "phasor/magphase.hpp"

namespace phasor {

/// Where pairs fall when the data comes in steps: on a square grid, or for gradients, whose x and y share
/// their parity, on every other point of one.
enum class Lattice { pairs, gradients };

/// Polar::grain, from a sample of the input.
double phase_grain(const ArrayView& input, Lattice lattice, const PolarOptions& options, bool integer_phase);

}  // namespace phasor
