#pragma once

#include <optional>

#include "phasor/io/signal.hpp"
#include "phasor/render/signal_legend.hpp"
#include "run/job.hpp"

namespace phasor::app {

/// An input on its way into a measurement.
struct OpenSignal {
  std::unique_ptr<io::AudioReader> reader;
  SignalFormat format;
  render::SignalLegend legend;

  bool is_live() const { return reader->format().is_live; }
};

/// The flags that say what a signal's samples and frequencies stand for.
class SignalFlags {
 public:
  void add_level_flags(FlagSet& flags, Settings& settings);
  void add_weighting_flag(FlagSet& flags);
  void add_centre_flag(FlagSet& flags);

  /// Says why, if the input is no signal.
  OpenSignal open(Job& job, io::Input& input) const;

 private:
  struct Calibration {
    std::string path;
    double decibels;
  };

  static Calibration parse_calibration(const std::string& text);
  std::vector<LevelScale> unit_scales(Job& job, const OpenSignal& signal) const;
  static std::vector<LevelScale> calibrated_scales(Job& job, const OpenSignal& signal,
                                                   const Calibration& calibration);

  std::string unit_;
  std::optional<double> gain_;
  std::optional<Calibration> calibration_;
  Weighting weighting_ = Weighting::none;
  std::optional<double> centre_hz_;
};

}  // namespace phasor::app
