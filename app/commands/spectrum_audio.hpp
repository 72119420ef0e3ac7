#pragma once

#include "commands/signal_flags.hpp"
#include "commands/spectrum_flags.hpp"
#include "phasor/signal.hpp"

namespace phasor::app {

/// The half of `spectrum` for signals.
class AudioSpectrumCommand {
 public:
  void add_flags(FlagSet& flags, Settings& settings);
  void prepare(Settings& settings, const SpectrumFlags& shared);
  void run(Job& job, io::Input& input, const SpectrumFlags& shared) const;

 private:
  /// One of the two is set.
  struct BandChoice {
    unsigned per_octave = 0;
    std::vector<double> edges = {};
  };

  static BandChoice parse_bands(const std::string& text);
  Detrend detrend_of(const SpectrumFlags& shared) const;
  /// Feeds the signal or its envelope to a meter, and shows what `view` makes of its results.
  template <class MakeMeter, class View>
  void measure(Job& job, const OpenSignal& signal, const MakeMeter& make_meter, const View& view) const;

  SignalFlags signal_;
  std::optional<std::size_t> frame_;
  std::optional<BandChoice> bands_;
  /// Empty, or the two edges of its band.
  std::vector<double> envelope_;
};

}  // namespace phasor::app
