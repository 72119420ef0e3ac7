#pragma once

#include "ops/spectrum/even_spectrum.hpp"

namespace phasor {

/// Where broadband sound ends in a cliff, or else the highest frequency.
double find_bandwidth(const PowerShares& shares, std::size_t channel);

/// The frequency of the mains, or 0. `averages` is the number of frames that the shares were taken over.
double find_hum(const PowerShares& shares, std::size_t channel, double averages);

}  // namespace phasor
