#pragma once

#include <vector>

#include "dsp/pixels.hpp"

/// Spikes are lone pixels that stand far out from their neighbours: hot, stuck and dead ones, and cosmic
/// rays.
namespace phasor {

/// Their offsets in the first plane, in order. None is on a border.
std::vector<std::size_t> find_spikes(ThreadPool& pool, const Pixels& image);
/// Those of `offsets` at which this image has a spike too. A sensor's defects show in all of its pictures.
std::vector<std::size_t> shared_spikes(const Pixels& image, std::vector<std::size_t> offsets);
/// The image with the median of the neighbourhood at each of these offsets.
Pixels without_spikes(const Pixels& image, const std::vector<std::size_t>& offsets);

}  // namespace phasor
