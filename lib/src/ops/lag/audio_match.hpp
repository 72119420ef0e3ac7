#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/numeric.hpp"
#include "dsp/interpolator.hpp"
#include "phasor/lag.hpp"

/// The steps of finding a lag between two signals of one rate.
namespace phasor {

using Sound = std::span<const float>;

/// A signal's channels mixed, as finite floats. It copies only if it must.
class MonoSound {
 public:
  explicit MonoSound(const ArrayView& signal);
  Sound samples() const { return samples_; }

 private:
  Array<float> owned_;
  Sound samples_;
};

/// Throws unless one signal could be resampled to the other's rate.
void check_rate_ratio(double ratio);

/// The lags to search, both included.
struct LagRange {
  double earliest;
  double latest;
};

/// A part of a that b matches at another lag than the rest.
struct LagChange {
  /// The part's lag less that of the rest.
  double by;
  /// The sample of a at which the one gives way to the other, and whether this part comes after it.
  std::size_t at;
  bool is_later;
};

struct AudioMatch {
  AudioLag lag;
  /// Of the peak, as a share of what two equal signals of this length give.
  double height = 0;
  /// The same in standard deviations of the correlation. Chance reaches 4 to 6.
  double significance = 0;
  /// A lag within so many samples is the same match.
  double lobe = 0;
  /// Set if the match is faint, and a more sensitive search did not fit the memory.
  std::optional<Message> refusal = {};
  /// From refine_and_test. Each has a lag of its own.
  std::vector<LagChange> changes = {};
  /// From refine_and_test: the samples by which the lag creeps along the overlap, where it has no changes.
  double creep = 0;
};

/// No chance peak is this significant, even among the lags of a day's recording.
inline constexpr double beyond_chance = 7.5;

/// The best whole lag, by GCC-PHAT (Knapp and Carter, "The generalized correlation method for estimation of
/// time delay", 1976).
AudioMatch match_whole_samples(Engine& engine, Sound a, Sound b, LagRange range);

/// The memory that match_whole_samples needs, for a correlation of this length.
double search_bytes(double lags);
/// The same with refine_and_test.
double match_bytes(const Engine& engine, double length);

/// Moves a whole lag to the nearby one that best lines up the phases of the coherent bins.
void refine_lag(Engine& engine, Sound a, Sound b, LagRange range, AudioLag& lag);
/// The same, with a test that the lag holds all along the overlap.
void refine_and_test(Engine& engine, Sound a, Sound b, LagRange range, AudioMatch& match);

/// What find_drifting_lag needs beyond match_bytes.
double drift_bytes(const Engine& engine, double length_b);

/// The lag at a's start and its drift, or nothing if too little matches.
std::optional<AudioMatch> find_drifting_lag(Engine& engine, Sound a, Sound b, double max_lag);

/// Fills `out` with the line at first + i * the resampler's step, on the engine's threads.
template <class T>
void resample_on_threads(Engine& engine, const Resampler<T>& resampler, std::span<const T> line, double first,
                         std::span<T> out);

}  // namespace phasor
