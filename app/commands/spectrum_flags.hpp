#pragma once

#include "args/window_flag.hpp"
#include "run/job.hpp"

namespace phasor::app {

/// The flags of `spectrum` that apply to signals and to images.
struct SpectrumFlags {
  enum class Trend { none, mean, linear, plane };

  /// 0 for the whole spectrum.
  std::size_t peaks = 0;
  bool density = false;
  WindowChoice window;
  Trend detrend = Trend::none;
};

}  // namespace phasor::app
