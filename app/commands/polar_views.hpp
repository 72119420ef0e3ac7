#pragma once

#include "phasor/magphase.hpp"
#include "run/job.hpp"

namespace phasor::app {

/// The results that `magphase` can give. They must not outlive this.
class PolarViews {
 public:
  PolarViews(const Job& job, const io::Data& input, Polar polar, const PolarOptions& options, bool integer);

  render::Result magnitude() const;
  render::Result phase() const;
  render::Result both() const;
  render::Result histogram(std::size_t bins) const;

 private:
  enum class Shown { magnitude, phase, both };

  render::Result result_for(Shown shown) const;
  io::Table table(Shown shown) const;
  render::Picture picture(Shown shown, bool first_only) const;
  render::Figure figure(Shown shown) const;
  std::vector<std::string> summary() const;

  const Job& job_;
  const io::Data& input_;
  Polar polar_;
  Shape shape_;
  bool radians_;
  /// The phase's range, in its own unit.
  double lowest_ = 0;
  double turn_;
  double degrees_in_turn_;
  std::string phase_name_ = "phase_deg";
  std::string phase_label_ = "Phase (deg)";
  mutable AnyArray stacked_;
};

}  // namespace phasor::app
