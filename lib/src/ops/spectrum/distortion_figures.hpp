#pragma once

#include "dsp/tone_finder.hpp"
#include "phasor/distortion.hpp"

namespace phasor {

/// Shares out one channel's bins among the offset, the tone, its harmonics and the noise.
Distortion distortion_figures(const AudioSpectrum& spectrum, std::size_t channel, const ToneFinder& finder,
                              const Tone& tone, const DistortionOptions& options);

}  // namespace phasor
