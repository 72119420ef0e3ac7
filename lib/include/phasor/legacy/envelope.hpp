#pragma once

#include "phasor/envelope.hpp"

namespace phasor {

/// Superseded by the overload that takes EnvelopeOptions.
inline std::unique_ptr<StreamProcessor> make_envelope(Engine& engine, const SignalFormat& format,
                                                      double low_hz, double high_hz, bool is_live = false) {
  return make_envelope(engine, format, EnvelopeOptions{low_hz, high_hz, is_live});
}

}  // namespace phasor
