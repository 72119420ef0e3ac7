#pragma once

#include "phasor/audio_spectrum.hpp"
#include "phasor/bands.hpp"
#include "phasor/render/result.hpp"
#include "phasor/render/signal_legend.hpp"

/// Levels less those of a reference, in decibels. The reference has one channel, or as many as the input.
namespace phasor::render {

/// The table is frequency_hz, ch0_db and so on. The reference is interpolated at the spectrum's frequencies,
/// and where it has none the cells are empty. Throws ErrorKind::input unless its bins are as wide.
Result view_against(const AudioSpectrum& spectrum, const AudioSpectrum& reference,
                    const SignalLegend& legend = {});

/// The table has level_db for each channel and band. A band that the reference lacks has an empty cell.
Result view_against(const BandLevels& levels, const BandLevels& reference, const SignalLegend& legend = {});

}  // namespace phasor::render
