#pragma once

#include <cmath>

#include "commands/spectrum_flags.hpp"
#include "phasor/image_spectrum.hpp"

namespace phasor::app {

/// "12.5 um at 30 deg".
inline std::string describe(const ImagePeak& peak, const std::string& unit,
                            const std::string& degrees = " deg") {
  return rounded(peak.period()) + " " + unit + " at " + rounded(std::round(peak.angle_deg() * 10) / 10) +
         degrees;
}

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
