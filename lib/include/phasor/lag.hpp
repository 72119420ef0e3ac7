#pragma once

#include <limits>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"
#include "phasor/image_lag.hpp"

namespace phasor {

/// Confidence is 1 less the strength of the second-best match over that of the best. Below this, the
/// inputs are unrelated or another answer is nearly as good.
inline constexpr double doubtful_confidence = 0.35;

struct AudioLag {
  double samples = 0;
  int polarity = 1;
  double confidence = 0;
};

/// How far the 1-D signal b is behind a, by GCC-PHAT.
AudioLag find_audio_lag(Engine& engine, const ArrayView& a, const ArrayView& b,
                        double max_lag = std::numeric_limits<double>::infinity());

}  // namespace phasor
