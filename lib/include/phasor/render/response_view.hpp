#pragma once

#include <string>

#include "phasor/render/result.hpp"
#include "phasor/response.hpp"

namespace phasor::render {

struct ResponseView {
  std::string title = {};
  /// The frequency scale is logarithmic whatever this says, as in any Bode plot.
  Style style = {};
};

/// The table frequency_hz,gain_db,phase_deg,coherence,group_delay_ms, and a Bode plot with the coherence.
Result view_of(const Response& response, const ResponseView& view = {});

/// The impulse response as a float32 signal.
Result impulse_view_of(const Response& response, const ResponseView& view = {});

}  // namespace phasor::render
