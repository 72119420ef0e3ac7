#pragma once

#include <memory>
#include <optional>

#include "phasor/bands.hpp"
#include "phasor/stream.hpp"

namespace phasor {

struct EnvelopeOptions {
  /// The band is 6 dB down at these edges, and flat from a twentieth of its width inside them.
  double low_hz = 0;
  double high_hz = 0;
  /// Emits output as early as possible, instead of gathering work for every thread.
  bool live = false;
};

/// The Hilbert envelope of what each channel holds in a band. It comes out with full scale at 1, at the
/// input's rate and in step with it. Blocks are float32, or float64 while the samples are too large or too
/// small for that.
std::unique_ptr<StreamProcessor> make_envelope(Engine& engine, const SignalFormat& format,
                                               const EnvelopeOptions& options);
/// The frames at either end of that envelope in which the filter rings, since the signal is cut off there.
std::size_t envelope_ringing(double rate, double low_hz, double high_hz);

/// The most memory that an envelope allocates. It does not depend on the number of frames.
double bytes_needed(const Engine& engine, const EnvelopeOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames = {});

}  // namespace phasor

#include "phasor/legacy/envelope.hpp"
