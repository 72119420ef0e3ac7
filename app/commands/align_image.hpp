#pragma once

#include "commands/lag_image.hpp"

namespace phasor::app {

/// The half of `align` for images and arrays.
class ImageAlignCommand {
 public:
  void add_flags(FlagSet& flags, Settings& settings);
  void run(Job& job, const LagInputs& inputs, const LagFlags& shared) const;

 private:
  ImageLagCommand lag_;
};

}  // namespace phasor::app
