#pragma once

#include <string>

#include "phasor/magphase.hpp"
#include "phasor/render/result.hpp"

namespace phasor::render {

/// One row: orientation_deg, coherence and sharpness.
Result view_of(const TextureSummary& texture);

/// A row for each tile, with its centre as row and col. The figure draws the directions over the first plane
/// of `image`, each as long as its coherence.
Result view_of(TextureMap map, const ArrayView& image, const std::string& title = {});

}  // namespace phasor::render
