#pragma once

#include <limits>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"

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

struct ImageLag {
  double dy = 0;
  double dx = 0;
  double confidence = 0;
};

/// How far down and right the 2-D image b shows what a shows, by phase correlation. Sizes may differ.
ImageLag find_image_lag(Engine& engine, const ArrayView& a, const ArrayView& b,
                        double max_lag = std::numeric_limits<double>::infinity());

}  // namespace phasor
