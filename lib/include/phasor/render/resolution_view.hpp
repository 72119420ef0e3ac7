#pragma once

#include "phasor/render/result.hpp"
#include "phasor/resolution.hpp"

namespace phasor::render {

struct ResolutionView {
  std::string title = {};
  /// The table is the one row that the figure marks, and not the curve.
  bool summary = false;
};

/// The table is frequency,frc, or else resolution.
Result view_of(RingCorrelation rings, const ResolutionView& view = {});
/// The table is frequency,mtf, or else mtf50,mtf10,angle_deg.
Result view_of(EdgeMtf edge, const ResolutionView& view = {});

}  // namespace phasor::render
