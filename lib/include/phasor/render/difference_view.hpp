#pragma once

#include <string>

#include "phasor/render/result.hpp"

namespace phasor::render {

/// The result of phasor::difference. Its figure shows where two arrays differ: a line for each of a few rows,
/// or else a map of the difference's size.
Result view_of_difference(AnyArray difference, const std::string& title = {});

}  // namespace phasor::render
