#pragma once

#include "phasor/lag.hpp"

namespace phasor {

/// Superseded by measure_audio_lag.
inline AudioLag find_audio_lag(Engine& engine, const ArrayView& a, const ArrayView& b,
                               double max_lag = std::numeric_limits<double>::infinity()) {
  return measure_audio_lag(engine, a, b, {.max_lag = max_lag});
}

/// Superseded by bytes_needed. `bytes` are those that the caller has still to allocate.
inline void require_lag_memory(std::uint64_t length_a, std::uint64_t length_b, const AudioLagOptions& options,
                               double bytes) {
  require_memory(bytes + bytes_needed(Engine(), options, Shape{length_a}, Shape{length_b}));
}

}  // namespace phasor
