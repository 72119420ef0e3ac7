#pragma once

#include "phasor/audio_spectrum.hpp"
#include "run/job.hpp"

namespace phasor::app {

struct SpectrumRequest {
  WelchOptions welch;
  bool density = false;
  /// 0 for the whole spectrum.
  std::size_t peaks = 0;
  bool radial = false;
};

void deliver_audio_spectrum(Job& job, io::Input& input, const SpectrumRequest& request);
void deliver_image_spectrum(Job& job, const io::Data& image, const SpectrumRequest& request);

}  // namespace phasor::app
