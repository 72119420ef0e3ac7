#pragma once

#include <optional>

#include "phasor/io/signal.hpp"
#include "phasor/render/signal_legend.hpp"
#include "run/job.hpp"
#include "run/whole_signal.hpp"

namespace phasor::app {

/// An input on its way into a measurement.
struct OpenSignal {
  std::unique_ptr<io::AudioReader> reader;
  SignalFormat format;
  render::SignalLegend legend;
  /// The ends of the converter's range, with full scale at 1. A table has none unless the user gives them.
  std::optional<StatsOptions> range = {};
  /// What the stream's 1 is in the input's own numbers.
  double own_full_scale = 1;

  bool is_live() const { return reader->format().is_live; }
  std::optional<std::uint64_t> frames() const { return known_frames(reader->format()); }
};

void add_detrend_flag(FlagSet& flags, const char* help, Detrend& detrend);
Flag& add_smooth_flag(FlagSet& flags, double& per_octave);

/// The flags that say what a signal's samples and frequencies stand for.
class SignalFlags {
 public:
  void add_level_flags(FlagSet& flags, Settings& settings);
  void add_weighting_flag(FlagSet& flags);
  void add_centre_flag(FlagSet& flags);

  /// Says why, if the input is no signal.
  OpenSignal open(Job& job, io::Input& input) const;
  /// Refuses the job unless a measurement of so many `bytes` fits. Then it measures the calibrator, if there
  /// is one, and fills in the legend's scales.
  void prepare(Job& job, OpenSignal& signal, double bytes) const;

 private:
  struct Calibration {
    std::string path;
    double decibels;
  };

  struct Range {
    double low;
    double high;
  };

  static Calibration parse_calibration(const std::string& text);
  static Range parse_range(const std::string& text);
  /// In the reader's numbers, once those have their own full scale at 1.
  Range own_range(const io::AudioFormat& format, bool is_array) const;
  std::vector<LevelScale> unit_scales(Job& job, const OpenSignal& signal) const;
  static std::vector<LevelScale> calibrated_scales(Job& job, const OpenSignal& signal,
                                                   const Calibration& calibration, double bytes);

  std::string unit_;
  std::optional<double> gain_;
  std::optional<Calibration> calibration_;
  std::optional<Range> full_scale_;
  Weighting weighting_ = Weighting::none;
  std::optional<double> centre_hz_;
};

}  // namespace phasor::app
