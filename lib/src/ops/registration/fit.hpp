#pragma once

#include "ops/registration/motion.hpp"

namespace phasor::registration {

enum class Freedom { shift, similarity };

/// Distances are in pixels, RMS over the overlap.
struct Fit {
  Motion motion;
  /// The standard error.
  double error = HUGE_VAL;
  /// How far the motion's turn and change of scale move the pixels; 0 unless it is beyond chance.
  double turn = 0;
  /// The parts of the overlap pull different ways, by more than noise explains.
  bool has_misfit = false;
  /// How many pixels the fit rests on.
  double area = 0;
};

/// A coarse level only has to start the next one off. In its own pixels.
inline constexpr double coarse_fit_error = 0.03;

/// Moves a motion that is within a pixel or two to the one that fits best. It looks at no more of the images
/// than it takes to bring the error down to `wanted_error`.
Fit refine(Engine& engine, const Pixels& a, const Pixels& b, const Motion& start, Freedom freedom,
           double wanted_error);

/// How far a third of the overlap strays from a motion at the least, when each part is fitted by itself.
double deformation(Engine& engine, const Pixels& a, const Pixels& b, const Motion& motion);

}  // namespace phasor::registration
