#pragma once

#include <cstdint>
#include <span>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"

namespace phasor {

struct Impulse {
  Array<float> taps;
  /// The time of the first tap: 0, unless the strongest one comes before that.
  std::int64_t start = 0;
  /// A good part of the response lies before the first tap.
  bool is_cut_at_start = false;
};

/// For each sample of a and of b: three rows of bins, the work, a copy of b, the plan, and the taps.
inline constexpr double impulse_bytes_per_sample = 7.5 * sizeof(float);

/// The filter that turns a into b, for as long as it stands above the noise, and for at least `frame` taps
/// after `latency`. The signals overlap at that latency.
Impulse fit_impulse(Engine& engine, std::span<const float> a, std::span<const float> b, std::int64_t latency,
                    std::size_t frame);

}  // namespace phasor
