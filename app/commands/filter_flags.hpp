#pragma once

#include <string>
#include <vector>

#include "phasor/image_filter.hpp"
#include "run/job.hpp"

namespace phasor::app {

/// The flags of `filter` that apply to signals and to images.
struct FilterFlags {
  double lowpass = 0;
  double highpass = 0;
  /// The three forms of --notch.
  std::vector<double> tones;
  std::vector<ImageFilterOptions::Notch> gratings;
  bool finds_gratings = false;
  std::string kernel_path;
};

}  // namespace phasor::app
