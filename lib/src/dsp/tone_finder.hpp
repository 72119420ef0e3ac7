#pragma once

#include <span>
#include <vector>

#include "dsp/peak_fit.hpp"

namespace phasor {

struct Tone {
  double bin;
  double amplitude;
};

struct ToneSearch {
  std::size_t count;
  /// Tones beyond these bins are not listed, though their side lobes are still known for what they are.
  double first_bin;
  double last_bin;
  /// The powers were computed in double precision.
  bool is_precise;
};

struct FoundTones {
  /// The strongest first.
  std::vector<Tone> tones;
  /// Of the strongest peak below ToneFinder::slowest_bin, or 0.
  double slow_amplitude = 0;
};

/// Finds the tones in the powers of one window's bins, laid out as a Tile's are. Any number of threads may
/// use one at once.
class ToneFinder {
 public:
  ToneFinder(Taper window, std::size_t frame, bool is_two_sided);

  FoundTones find(std::span<const double> power, const ToneSearch& search) const;
  /// The tone that the window would spread over this bin and its neighbours as their powers are.
  Tone fit(std::span<const double> power, std::size_t bin) const;
  /// Below this, a real tone's mirror image reaches into the bins that are fitted, and a drift looks the
  /// same.
  double slowest_bin() const { return lobe_ / 2 + 0.75; }

 private:
  /// A peak, with the most that its amplitude can be until it is fitted.
  struct Candidate {
    Tone tone;
    std::size_t bin;
    bool is_fitted;

    bool operator<(const Candidate& other) const {
      return tone.amplitude != other.tone.amplitude ? tone.amplitude < other.tone.amplitude : bin > other.bin;
    }
  };

  /// The peaks that are wanted, or that could leak into one that is.
  std::vector<Candidate> candidates(std::span<const double> power, const ToneSearch& search) const;
  /// A bin's power, as if it had a negative twin.
  double whole_power(std::span<const double> power, std::size_t bin) const;
  /// The most that a tone of amplitude 1 can leak into a bin `distance` away.
  double leakage(double distance) const;
  double leakage_from(const Tone& source, double bin) const;
  /// What an offset of amplitude 1 leaves in a bin.
  double offset_leakage(std::size_t bin) const;
  /// The amplitude of a tone at bin 0 whose side lobes would be as high as those of the frame's drift.
  double drift_amplitude(std::span<const double> power) const;
  /// What the step between the two ends of a drifting frame leaves at a bin. It falls as one over the
  /// frequency.
  double step_leakage(std::span<const double> power, std::size_t bin) const;
  bool is_one_exact_cycle(std::span<const double> power) const;

  Taper window_;
  std::size_t frame_;
  bool is_two_sided_;
  double lobe_;
  PeakFit peak_fit_;
  /// At even steps of the distance.
  std::vector<double> leakage_;
  double far_slope_;
  double ramp_gain_;
};

/// The share of the largest amplitude below which a spectrum shows only the rounding of its transform.
constexpr double rounding_share(bool is_precise) { return is_precise ? 1e-12 : 1e-7; }

/// The median of the powers within `reach` bins of one.
double median_around(std::span<const double> power, std::size_t bin, std::size_t reach);

}  // namespace phasor
