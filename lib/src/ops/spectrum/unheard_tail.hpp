#pragma once

#include "phasor/audio_spectrum.hpp"

namespace phasor {

/// Whether `tail`, the [frames, channels] that came after the last whole frame, holds sound that is missing
/// from `average`: something far louder, or at other frequencies. More of the same does not count.
bool holds_unheard_sound(Engine& engine, const SignalFormat& format, const AudioSpectrum& average,
                         const Array<double>& tail, Detrend detrend);

}  // namespace phasor
