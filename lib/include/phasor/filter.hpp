#pragma once

#include <memory>
#include <vector>

#include "phasor/engine.hpp"
#include "phasor/error.hpp"
#include "phasor/image_filter.hpp"
#include "phasor/stream.hpp"
#include "phasor/units.hpp"

namespace phasor {

/// Frequencies are in hertz. A cut-off is the -6 dB point, and 0 leaves it out.
struct AudioFilterOptions {
  double lowpass = 0;
  double highpass = 0;
  /// Each is 60 dB deep within 0.5%, and flat to 0.5 dB beyond 10%.
  std::vector<double> notches = {};
  /// Notches the multiples too, up to this one.
  std::size_t harmonics = 1;
};

/// A zero-phase filter. It emits float32 blocks that add up to the input's length.
std::unique_ptr<StreamProcessor> make_audio_filter(Engine& engine, std::size_t channels, double rate,
                                                   const AudioFilterOptions& options);

}  // namespace phasor
