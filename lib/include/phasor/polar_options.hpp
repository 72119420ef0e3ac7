#pragma once

namespace phasor {

enum class MagnitudeNorm { l2, l1 };

enum class PhaseRange {
  full,      ///< [0, 360), which Arm calls signed
  half,      ///< [0, 180), which Arm calls unsigned
  centered,  ///< (-180, 180]
};

struct PolarOptions {
  MagnitudeNorm norm = MagnitudeNorm::l2;
  PhaseRange range = PhaseRange::full;
  bool radians = false;
  bool want_magnitude = true;
  bool want_phase = true;
};

}  // namespace phasor
