#pragma once

#include "phasor/image_lag.hpp"
#include "phasor/lag.hpp"
#include "phasor/render/result.hpp"

namespace phasor::render {

struct LagView {
  std::string title = {};
  /// Adds the columns of what was searched for: drift_ppm, or angle_deg and scale.
  bool drift = false;
  bool rotation = false;
};

/// One row. `rate` is that of the signal A.
Result view_of(const AudioLag& lag, double rate, const LagView& view = {});
Result view_of(const ImageLag& lag, const LagView& view = {});
/// A row for each page of a stack, and a figure of its drift.
Result view_of(std::vector<ImageLag> pages, const LagView& view = {});

}  // namespace phasor::render
