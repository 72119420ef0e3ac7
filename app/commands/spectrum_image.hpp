#pragma once

#include "commands/spectrum_flags.hpp"

namespace phasor::app {

/// The half of `spectrum` for images and arrays.
class ImageSpectrumCommand {
 public:
  void add_flags(FlagSet& flags, Settings& settings);
  void prepare(Settings& settings, const SpectrumFlags& shared);
  void run(Job& job, io::Input& input, const SpectrumFlags& shared) const;

 private:
  bool radial_ = false;
};

}  // namespace phasor::app
