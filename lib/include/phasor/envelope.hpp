#pragma once

#include <memory>

#include "phasor/bands.hpp"
#include "phasor/stream.hpp"

namespace phasor {

/// The Hilbert envelope of what each channel holds between two frequencies. It comes out as float32 with full
/// scale at 1, at the input's rate and in step with it. The band is 6 dB down at its edges, and flat from a
/// twentieth of its width inside them. For a live stream it gathers no work for other threads.
std::unique_ptr<StreamProcessor> make_envelope(Engine& engine, const SignalFormat& format, double low_hz,
                                               double high_hz, bool is_live = false);
/// The frames at either end of that envelope in which the filter rings, since the signal is cut off there.
std::size_t envelope_ringing(double rate, double low_hz, double high_hz);

}  // namespace phasor
