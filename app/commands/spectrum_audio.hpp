#pragma once

#include "commands/spectrum_flags.hpp"
#include "phasor/audio_spectrum.hpp"

namespace phasor::app {

/// The half of `spectrum` for signals.
class AudioSpectrumCommand {
 public:
  void add_flags(FlagSet& flags, Settings& settings);
  void prepare(Settings& settings, const SpectrumFlags& shared);
  void run(Job& job, io::Input& input, const SpectrumFlags& shared) const;

 private:
  WelchOptions welch_;
};

}  // namespace phasor::app
